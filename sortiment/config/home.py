"""The folder in which an installation keeps its database, files and secret key."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from common.disk import sync
from sortiment.config import options


def home_path() -> Path:
    configured = os.environ.get(options.HOME.name)
    return Path(configured).expanduser().absolute() if configured else user_data_path("sortiment")


def open_home() -> Path:
    """The home folder, created for this user alone if it is new."""
    home = home_path()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def private_file(path: Path) -> Path:
    """Create the file, if it is new, so that it is private even in a folder that is not."""
    # Closing a descriptor drops the process's SQLite locks, so an existing file is never opened.
    if not path.exists():
        path.touch(mode=0o600)
    return path


def kept_secret(path: Path, *, make: Callable[[], str] = lambda: secrets.token_urlsafe(48)) -> str:
    """A random text, made on first use and the same for every process ever after."""
    with FileLock(path.with_name(".secrets.lock")):
        if not private_file(path).read_text().strip():
            path.write_text(make())
            sync(path, path.parent)
        return path.read_text().strip()
