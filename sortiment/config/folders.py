"""A folder whose files are on the disk before a row can name them."""

from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from common.disk import sync
from jobs.room import SCRATCH_FOLDER


class FolderStorage(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        if not saved.startswith(f"{SCRATCH_FOLDER}/"):
            file = Path(self.path(saved))
            # Any of its folders may be new, and one that is not costs next to nothing.
            sync(file, *file.parents[: len(Path(saved).parts)])
        return saved
