"""Storing the index, and reading it back."""

import hashlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from common.arrays import pack_arrays, unpack_arrays
from common.errors import Refused
from jobs.locks import lock
from jobs.room import save_files
from recall import names
from recall.models import Build, IndexPatch

if TYPE_CHECKING:
    from recall.core.scoring.index import Index
    from recall.core.scoring.patches import Patch

FOLDER = "recall"


class NotBuilt(Refused):
    """There is no index to answer from."""


def restamp() -> None:
    """Have every process read curators' answers and the policy again."""
    Build.objects.update(stamp=uuid4())


def save_index(index: "Index", *, catalog: str, fingerprint: str, metrics: dict[str, Any]) -> None:
    content = pack_arrays(index.to_arrays())
    file = f"{FOLDER}/{uuid4().hex}.npz"
    save_files({file: content})
    values = {"file": file, "checksum": hashlib.sha256(content).hexdigest(), "stamp": uuid4()}
    values |= {"catalog": catalog, "fingerprint": fingerprint, "basis": "", "metrics": metrics}
    with transaction.atomic():
        lock(names.LOCK)
        Build.objects.update_or_create(pk=1, defaults={**values, "built_at": timezone.now()})
        IndexPatch.objects.all().only("pk").delete()
    # Earlier files hold the profiles of shoppers who may have been erased since.
    for name in default_storage.listdir(FOLDER)[1]:
        if f"{FOLDER}/{name}" != file:
            default_storage.delete(f"{FOLDER}/{name}")


def is_whole(build: Build) -> bool:
    with suppress(FileNotFoundError), default_storage.open(build.file) as file:
        digest = hashlib.sha256()
        for block in file.chunks(1 << 20):
            digest.update(block)
        return digest.hexdigest() == build.checksum
    return False


def read_patches(build: Build) -> list["Patch"]:
    from recall.core.scoring.patches import Patch

    stored = IndexPatch.objects.filter(file=build.file).order_by("pk").values_list("content")
    return [Patch.from_arrays(unpack_arrays(bytes(content))) for (content,) in stored]


def read_index(build: Build) -> "Index | None":
    """As it was built, without its patches. None if the file is gone or damaged."""
    from recall.core.scoring.index import Index

    content = b""
    with suppress(FileNotFoundError), default_storage.open(build.file) as file:
        content = file.read()
    if hashlib.sha256(content).hexdigest() != build.checksum:
        return None
    return Index.from_arrays(unpack_arrays(content))
