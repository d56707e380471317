"""Keeps a job from working out again and again what the storage has no room for."""

import os
from collections.abc import Mapping
from contextlib import suppress
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from jobs.outages import is_outage

# Whatever a dead process leaves here, the clean-up removes.
SCRATCH_FOLDER = "chunks"


class NoRoom(Exception):
    """The storage did not take this many bytes. It is an outage, as its cause is."""

    def __init__(self, size: int, cause: Exception) -> None:
        reason = getattr(cause, "strerror", None) or cause
        super().__init__(f"The storage did not take {size / 1e6:,.1f} MB: {reason}.")
        self.size = size


def save_files(files: Mapping[str, bytes]) -> None:
    """All of them or none, under names that nothing has yet."""
    try:
        for name, content in files.items():
            default_storage.save(name, ContentFile(content))
    except Exception as error:
        if not is_outage(error):
            raise
        for name in files:
            with suppress(Exception):  # the clean-up finds them later
                default_storage.delete(name)
        raise NoRoom(sum(map(len, files.values())), error) from error


def require_room(size: int) -> None:
    """Only writing tells: a quota or a bucket shows no free space."""
    name = f"{SCRATCH_FOLDER}/{uuid4().hex}"
    save_files({name: os.urandom(size)})
    default_storage.delete(name)
