"""Where output goes: a file is replaced whole, and a stream is added to."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

STANDARD_OUTPUT = Path("-")
_NAMED_DESCRIPTORS = {Path("/dev/stdout"): 1, Path("/dev/stderr"): 2}


def descriptor_of(path: Path) -> int | None:
    """The number of the open file that a path such as /dev/stdout or /dev/fd/3 stands for."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    if path not in _NAMED_DESCRIPTORS and path.is_symlink() and path.exists():
        return descriptor_of(path.parent / path.readlink())
    return _NAMED_DESCRIPTORS.get(path)


@contextmanager
def open_destination(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif (descriptor := descriptor_of(path)) is not None:
        # Opening it again by name would empty a log that the shell is appending to.
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
    else:
        target = path.resolve()
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("wb") as stream:
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
