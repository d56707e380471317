"""The record of each file that changed something, and how long it can be reverted."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from catalog import limits
from catalog.models import Import, ImportChunk, Move
from catalog.selectors import unfinished_imports
from common.errors import Refused
from common.messages import Message
from feeds.models import Upload
from jobs import outbox
from jobs.locks import process_lock

if TYPE_CHECKING:
    from feeds.tables import Row, Source

# docs/administering.md states this.
REVERTIBLE_FOR = timedelta(days=30)
REVERT_JOB = "import-reverts"
_BLOCK = 1 << 20


class State(StrEnum):
    STORING = "storing"
    INTERRUPTED = "interrupted"
    REVERTIBLE = "revertible"
    REVERTING = "reverting"
    REVERTED = "reverted"
    FINAL = "final"


class Origin(NamedTuple):
    """How a file came. `reference` is the id of its upload, if it has one."""

    channel: str = Import.Channel.COMMAND
    file_name: str = ""
    reference: str = ""


def new_record(
    source: "Source | list[Row]", origin: Origin | None, *, kind: str, seller: str | None
) -> Import:
    """Unsaved until it has a chunk. Refuses the very file of an import that was reverted.

    An upload that is tried again goes on with its record.
    """
    origin = origin or Origin(file_name=source.name if isinstance(source, Path) else "")
    fingerprint = "" if isinstance(source, list) else _fingerprint(source, seller or "")
    recent = Import.objects.filter(created_at__gt=timezone.now() - REVERTIBLE_FOR).order_by("pk")
    reverted = recent.filter(fingerprint=fingerprint).exclude(revert_ordered_at=None)
    if fingerprint and (earlier := reverted.last()):
        day = timezone.localdate(earlier.revert_ordered_at)
        advice = (
            Message("run `sortiment imports allow %(number)s`", number=str(earlier.pk))
            if origin.channel == Import.Channel.COMMAND
            else Message("ask an admin to allow this one again")
        )
        raise Refused(
            Message(
                "This very file was reverted on %(day)s. Send a corrected one, or %(advice)s.",
                "file_reverted",
                day=str(day),
                advice=advice,
            )
        )
    if begun := record_of(origin.reference):
        return begun
    return Import(
        kind=kind,
        channel=origin.channel,
        file_name="".join(filter(str.isprintable, origin.file_name))[: limits.NAME_LENGTH],
        seller_name=seller or "",
        reference=origin.reference,
        fingerprint=fingerprint,
        arrived_at=timezone.now(),
        created_at=timezone.now(),
    )


def add_chunk(record: Import, kind: str, entries: Sequence[Any]) -> None:
    if entries:
        if record.pk is None:
            record.save()
        text = json.dumps(entries, default=str, separators=(",", ":"), check_circular=False)
        record.chunks.create(kind=kind, size=len(entries), entries=text)


def record_of(reference: str) -> Import | None:
    return Import.objects.filter(reference=reference).first() if reference else None


@transaction.atomic
def end_storing(record: Import) -> None:
    """Tell the engines of all that it has stored."""
    record.storing_at = None
    # The row lock keeps two from announcing the same offers.
    Import.objects.filter(pk=record.pk).update(storing_at=None)
    for news in record.held_news.order_by("pk").iterator(chunk_size=10):
        outbox.publish(news.topic, {"offer_ids": news.offer_ids})
    record.held_news.all().delete()


def storing_lock(record: Import) -> str:
    """The name of the lock that its process holds, and loses when it dies."""
    return f"import.{record.pk}"


def abandoned_imports() -> list[Import]:
    """Those that are half stored, with no process at work and no upload to be tried again."""
    retried = Upload.objects.filter(status__in=Upload.UNFINISHED).values_list(
        "public_id", flat=True
    )
    found = []
    for record in unfinished_imports().filter(revert_ordered_at=None):
        if not (record.reference and retried.filter(public_id=record.reference).exists()):
            with process_lock(storing_lock(record)) as is_free:
                # It may have ended since it was read.
                if is_free and unfinished_imports().filter(pk=record.pk).exists():
                    found.append(record)
    return found


def last_move() -> int:
    return Move.objects.aggregate(last=Max("pk"))["last"] or 0


def revertible_until(record: Import) -> datetime:
    return record.created_at + REVERTIBLE_FOR


def state_of(record: Import) -> State:
    if record.reverted_at:
        return State.INTERRUPTED if record.was_interrupted else State.REVERTED
    if record.revert_ordered_at or record.storing_at:
        return State.REVERTING if record.revert_ordered_at else State.STORING
    return State.REVERTIBLE if revertible_until(record) > timezone.now() else State.FINAL


def bars_its_file(record: Import) -> bool:
    is_recent = revertible_until(record) > timezone.now()
    return is_recent and bool(record.revert_ordered_at and record.fingerprint)


def imports() -> QuerySet[Import]:
    """Newest first."""
    return Import.objects.select_related("reverted_by").order_by("-pk")


def unfinished_reverts() -> QuerySet[Import]:
    return Import.objects.filter(revert_ordered_at__isnull=False, reverted_at=None)


def expired_chunks() -> QuerySet[ImportChunk]:
    settled = Q(record__revert_ordered_at=None) | Q(record__reverted_at__isnull=False)
    old = Q(record__created_at__lte=timezone.now() - REVERTIBLE_FOR)
    return ImportChunk.objects.filter(settled & old)


def has_work() -> bool:
    return unfinished_reverts().exists() or expired_chunks().exists() or bool(abandoned_imports())


def _fingerprint(source: "Source", seller: str) -> str:
    """Empty for a pipe, which cannot be read twice, and for what the reader will refuse."""
    digest, size = hashlib.sha256(ascii(seller).encode()), 0
    try:
        if not (source.is_file() if isinstance(source, Path) else source.seekable()):
            return ""
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            start = file.tell()
            while size <= limits.FILE_BYTES and (block := file.read(_BLOCK)):
                digest.update(block)
                size += len(block)
            file.seek(start)
    except (OSError, ValueError):
        return ""
    return digest.hexdigest()
