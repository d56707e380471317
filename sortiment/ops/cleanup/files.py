"""Stored files that no row names: a process died between writing the one and the other."""

from collections.abc import Iterator
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from catalog.models import Photo
from catalog.storage_marks import database_created_at
from engines.versions.models import ModelVersion
from recall.models import Build
from sortiment.ops.stored_files import PHOTO_PREFIXES, attached_files, files_under, photo_files

# Files are written before their rows, and no transaction lasts this long.
KEEP_ORPHANS = timedelta(days=2)
# Whatever else lies in the storage is somebody else's.
FOLDERS = ("chunks", "models", "offer-files", "recall", "shadow-reports", "uploads")


def remove_orphans(*, dry_run: bool) -> int:
    # A file older than the database belongs to another one: DATABASE_URL has been changed.
    oldest, newest = database_created_at(), timezone.now() - KEEP_ORPHANS
    removed = 0
    for name in _unnamed():
        try:
            written = default_storage.get_modified_time(name)
        except FileNotFoundError:
            continue
        if oldest < written < newest and not _has_been_claimed(name):
            removed += 1
            if not dry_run:
                default_storage.delete(name)
    return removed


def _unnamed() -> Iterator[str]:
    named = attached_files()
    named.update(Build.objects.values_list("file", flat=True))
    for folder, checksums in ModelVersion.objects.values_list("folder", "checksums"):
        named.update(f"{folder}/{name}" for name in checksums)
    for folder in FOLDERS:
        yield from (name for name in files_under(folder) if name not in named)
    for prefix in PHOTO_PREFIXES:
        if stored := set(files_under(f"photos/{prefix}")):
            yield from stored - photo_files(prefix)


def _has_been_claimed(name: str) -> bool:
    """A photo that arrives again takes over the files that it finds."""
    sha256, _, ending = name.rpartition("/")[2].partition("-")
    is_photo = name.startswith("photos/") and "_" not in ending
    return is_photo and Photo.objects.filter(sha256=sha256).exists()
