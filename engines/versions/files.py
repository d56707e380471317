"""Reads a version's files. If one is damaged, an earlier version stands in and training follows."""

import hashlib
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction

from common.arrays import Arrays, unpack_arrays
from common.errors import Refused, Repairable
from common.messages import Message
from engines.versions import selectors, services
from engines.versions.models import ModelVersion, Pin
from jobs import outbox
from jobs.locks import lock

Status = ModelVersion.Status


class CorruptModel(Repairable):
    """A version's file is missing, or is not the file that was saved."""

    def __init__(self, message: str, version_id: int) -> None:
        super().__init__(message)
        self.version_id = version_id

    def repair(self) -> str:
        return _write_off(self.version_id, reason=str(self))


def read_file(version: ModelVersion, name: str) -> bytes:
    path = f"{version.folder}/{name}"
    try:
        with default_storage.open(path) as file:
            content: bytes = file.read()
    except FileNotFoundError:
        raise CorruptModel(f"The file {path} of {version} is missing.", version.pk) from None
    if hashlib.sha256(content).hexdigest() != version.checksums.get(name):
        raise CorruptModel(f"The file {path} of {version} is damaged.", version.pk)
    return content


def read_arrays(version: ModelVersion, name: str) -> Arrays:
    return unpack_arrays(read_file(version, name))


def _write_off(version_id: int, *, reason: str) -> str:
    """Take the version and all that is built on it out of use, and say what happens instead."""
    if not _storage_has_models():
        # One worker with the wrong storage must not make all others give up their models.
        raise Refused(
            Message(
                "%(cause)s The file storage holds no model at all. Is it the right one?",
                cause=reason,
            )
        )
    lost = layer = set(ModelVersion.objects.filter(pk=version_id))
    while layer := set(ModelVersion.objects.filter(parts__in=layer)) - lost:
        lost = lost | layer
    parts = ModelVersion.objects.filter(part_of__isnull=False).values("kind")
    leading = ModelVersion.objects.filter(pk__in=[each.pk for each in lost], status=Status.ACTIVE)
    # Before the lock, since it reads files.
    standing_in = {each: _last_sound(each, lost) for each in leading.exclude(kind__in=parts)}

    told = [reason]
    with transaction.atomic():
        lock(services.LOCK)
        still_active = set(leading.all())
        for each in lost:
            # Its fingerprint is freed, so that the same data may be trained on again.
            ModelVersion.objects.filter(pk=each.pk).update(
                status=Status.DAMAGED, refusal=reason, fingerprint=f"damaged {each.pk}"
            )
        for each in still_active & standing_in.keys():
            if earlier := standing_in[each]:
                services.return_to(earlier)
                told.append(f"{earlier} stands in for {each}.")
            elif Pin.objects.filter(kind=each.kind).delete()[0]:
                told.append(f"{each.kind} is unpinned.")
            outbox.publish(services.UNPINNED_TOPIC, {"kind": each.kind})
    return " ".join([*told, "What is not pinned will be trained again."])


def _last_sound(version: ModelVersion, lost: set[ModelVersion]) -> ModelVersion | None:
    seen = {version}
    while (earlier := version.replaced) and earlier not in seen:
        needed = selectors.with_parts([earlier])
        if earlier.status == Status.RETIRED and not needed & lost and _are_whole(needed):
            return earlier
        seen.add(version := earlier)
    return None


def _are_whole(versions: set[ModelVersion]) -> bool:
    with suppress(CorruptModel):
        for version in versions:
            for name in version.checksums:
                read_file(version, name)
        return True
    return False


def _storage_has_models() -> bool:
    with suppress(FileNotFoundError):
        return any(default_storage.listdir("models"))
    return False
