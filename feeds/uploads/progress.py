"""How far a running upload is.

The import is one transaction, so no row that it writes can be seen until it ends. The count goes
into a small file beside the upload's own, which the web process can read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from common.progress import Progress
from feeds.models import Upload
from feeds.tables.destinations import open_destination


def upload_progress(upload: Upload) -> tuple[int, int] | None:
    """The rows done and the rows in all, once a running import has counted them."""
    if upload.status != Upload.Status.IMPORTING:
        return None
    try:
        with default_storage.open(_name(upload)) as file:
            done, total = map(int, file.read().split())
    except (OSError, ValueError):
        return None
    return done, total


@contextmanager
def shared_progress(
    upload: Upload, *, echo: Progress, between_batches: Callable[[], None] = lambda: None
) -> Iterator[Progress]:
    name = _name(upload)
    try:
        yield _SharedProgress(name, echo, between_batches)
    finally:
        with suppress(OSError):
            default_storage.delete(name)


@dataclass
class _SharedProgress(Progress):
    file_name: str
    echo: Progress
    between_batches: Callable[[], None]
    done: int = 0
    total: int = 0

    def stage(self, name: str, total: int | None = None) -> None:
        self.echo.stage(name, total)
        self.done, self.total = 0, total or 0
        self._write()

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        self._write()
        self.echo.advance(amount)
        self.between_batches()

    def note(self, message: str) -> None:
        self.echo.note(message)

    def _write(self) -> None:
        if self.total:
            with suppress(OSError):
                _replace(self.file_name, f"{self.done} {self.total}".encode())


def _replace(name: str, content: bytes) -> None:
    if isinstance(default_storage, FileSystemStorage):  # whose `save` would choose another name
        with open_destination(Path(default_storage.path(name))) as stream:
            stream.write(content)
    else:
        default_storage.save(name, ContentFile(content))


def _name(upload: Upload) -> str:
    return f"uploads/{upload.public_id}.progress"
