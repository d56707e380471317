import os
from pathlib import Path


def sync(*paths: Path) -> None:
    """Wait until the disk has them. A new file's name lasts only if its folder is synced too."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
