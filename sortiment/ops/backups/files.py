"""The stored files that a snapshot's rows name."""

import json
from collections.abc import Iterator

from django.db.models import FileField

from catalog.photos.files import SIZES, file_name
from sortiment.ops.backups.snapshot import Snapshot

# Requests to a bucket are slow one by one.
THREADS = 8
AT_ONCE = 32


def fleeting_files(snapshot: Snapshot) -> set[str]:
    """Uploads, reports and the tag network, which ordinary work deletes."""
    columns = [
        (table, str(field.column))
        for table, model in snapshot.tables.items()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField) or (table, field.name) == ("recall_build", "file")
    ]
    return {
        name
        for table, column in columns
        for (name,) in snapshot.rows(table, [column], where=f"\"{column}\" <> ''")
    }


def lasting_files(snapshot: Snapshot) -> Iterator[str]:
    """Models and photos, which only the clean-up deletes."""
    if "modelstore_modelversion" in snapshot.tables:
        for folder, checksums in snapshot.rows("modelstore_modelversion", ["folder", "checksums"]):
            yield from (f"{folder}/{name}" for name in json.loads(checksums))
    if "catalog_photo" in snapshot.tables:
        for (sha256,) in snapshot.rows("catalog_photo", ["sha256"]):
            yield from (file_name(sha256, size) for size in SIZES)
