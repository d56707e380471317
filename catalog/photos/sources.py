"""The web addresses that wait to be fetched, and recording what came of them."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from access.outbound import RequestFailed
from catalog.models import PhotoSource
from catalog.photos.files import Copies, photo_ids, save_copies
from catalog.photos.linking import IMPORT_LOCK, pass_to_offers
from catalog.photos.work import due_sources
from common.bulk import batches, update_rows
from common.messages import Message, sentences
from jobs.locks import lock

# Seconds before the second try, the third, and so on.
BACK_OFF = (2, 60, 600, 3600, 6 * 3600)
LONGEST_PAUSE = 6 * 3600
_BATCH_SIZE = 2_000
_HOSTS_IN_BATCH = 200


class Due(NamedTuple):
    id: int
    host: str
    address: str
    attempts: int


Outcome = tuple[Due, Copies | RequestFailed]


def next_batch(*, without: Collection[int]) -> dict[str, list[Due]]:
    """An equal share for each of the hosts that have waited longest."""
    due = due_sources().exclude(pk__in=without)
    waiting = due.values("host").annotate(since=Min("due_at")).order_by("since")
    hosts = [row["host"] for row in waiting[:_HOSTS_IN_BATCH]]
    rows = due.order_by("due_at", "pk").values_list(*Due._fields)
    return {
        host: [Due(*row) for row in rows.filter(host=host)[: _BATCH_SIZE // len(hosts)]]
        for host in hosts
    }


def record(outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    fetched = [result for _, result in outcomes if isinstance(result, Copies)]
    save_copies(fetched)
    photos = photo_ids(copies.sha256 for copies in fetched)
    now = timezone.now()
    rows = []
    for due, result in outcomes:
        if isinstance(result, Copies):
            photo, note, wait = photos[result.sha256], "", None
        else:
            wait = _wait(result, due.attempts)
            photo = None
            note = sentences(str(result), Message("It will be tried again.") if wait else "")
        due_at = now + timedelta(seconds=wait) if wait else None
        rows.append((due.id, photo, note, due.attempts + 1, due_at))
    with transaction.atomic():
        lock(IMPORT_LOCK)
        update_rows(PhotoSource, ("photo_id", "note", "attempts", "due_at"), rows)
        pass_to_offers([due.id for due, _ in outcomes])


def fail_host(host: str, failure: RequestFailed, *, without: Collection[int]) -> list[int]:
    """Count the failure against all of the host's due addresses, and return their keys."""
    ids = list(due_sources().filter(host=host).exclude(pk__in=without).values_list("pk", flat=True))
    for batch in batches(ids):
        rows = PhotoSource.objects.filter(pk__in=batch).values_list(*Due._fields)
        record([(Due(*row), failure) for row in rows])
    return ids


def pause_host(host: str, *, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=min(seconds, LONGEST_PAUSE))
    PhotoSource.objects.filter(host=host, due_at__lt=until).update(due_at=until)


def retry_failed() -> None:
    """Make every web address without a photo due now."""
    failed = PhotoSource.objects.filter(photo=None).exclude(host="")
    failed.update(attempts=0, due_at=timezone.now())


def _wait(failure: RequestFailed, earlier_attempts: int) -> float | None:
    if not failure.passing or earlier_attempts >= len(BACK_OFF):
        return None
    return min(max(BACK_OFF[earlier_attempts], failure.retry_after or 0), LONGEST_PAUSE)
