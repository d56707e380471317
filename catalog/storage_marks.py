"""Whose the file storage is. Each database that keeps files there leaves an empty file as its mark.

A storage is marked only once it is seen to hold the database's files, so a process that was given
the wrong storage, or the wrong database, claims nothing.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Min, Model
from django.utils import timezone

from catalog.models import Photo
from catalog.photos.files import file_name

FOLDER = "databases"
_SAMPLED_OF_A_KIND = 5
_STORED_NAMES: list[Callable[[int], Iterable[str]]] = []


@dataclass(frozen=True)
class Ownership:
    is_ours: bool
    other_marks: list[str]
    lacks_our_files: bool = False

    @property
    def fault(self) -> str:
        """Empty also for a storage that nobody has used yet."""
        storage = f"The storage {storage_name()}"
        if self.is_ours and self.other_marks:
            return f"{storage} is also another database's: it holds {self.other_marks[0]}."
        if self.other_marks:
            return f"{storage} is not this installation's, but another database's."
        if self.lacks_our_files:
            return f"{storage} is not this installation's: it lacks the database's files."
        return ""


def register_files(oldest: Callable[[int], Iterable[str]]) -> None:
    """For a higher package that stores files: `oldest(count)` names the first that it stored."""
    _STORED_NAMES.append(oldest)


def register_file_field(model: type[Model], field: str) -> None:
    rows = model._base_manager.filter(**{f"{field}__gt": ""}).order_by("pk")
    register_files(lambda count: rows.values_list(field, flat=True)[:count])


def database_created_at() -> datetime:
    first = MigrationRecorder.Migration.objects.aggregate(at=Min("applied"))["at"]
    return first or timezone.now()


def own_mark() -> str:
    """The microsecond of its first migration tells a database from any other."""
    return f"{FOLDER}/{database_created_at().astimezone(UTC):%Y%m%dT%H%M%S.%f}"


def storage_name() -> str:
    place = str(getattr(default_storage, "location", ""))
    bucket = getattr(default_storage, "bucket_name", "")
    return f"s3://{bucket}/{place}".rstrip("/") if bucket else place


def read_ownership() -> Ownership:
    own, marks = own_mark(), set()
    with suppress(FileNotFoundError):
        names = default_storage.listdir(FOLDER)[1]
        marks = {f"{FOLDER}/{name}" for name in names if name[:1].isdecimal()}
    others = sorted(marks - {own})
    if own in marks:
        return Ownership(True, others)
    sample = _oldest_files()
    is_ours = 2 * sum(map(default_storage.exists, sample)) > len(sample)
    return Ownership(is_ours, others, lacks_our_files=bool(sample) and not is_ours)


def claim_storage() -> Ownership:
    """Mark the storage if it is this database's, so that it is known even when files are lost."""
    ownership = read_ownership()
    if ownership.is_ours:
        mark_storage()
    return ownership


def mark_storage() -> None:
    mark = own_mark()
    if default_storage.exists(mark):
        return
    # If another process was first, a folder stores ours under a second name.
    if (saved := default_storage.save(mark, ContentFile(b""))) != mark:
        default_storage.delete(saved)


def _oldest_files() -> list[str]:
    """The newest may be those that a process with the wrong storage has written."""
    photos = Photo.objects.order_by("pk").values_list("sha256", flat=True)
    names = [file_name(sha256) for sha256 in photos[:_SAMPLED_OF_A_KIND]]
    for stored_names in _STORED_NAMES:
        names += stored_names(_SAMPLED_OF_A_KIND)
    return names
