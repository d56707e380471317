"""One verdict for the ticked tiles of a grid."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from access.models import User
from common.errors import Refused
from reviews import services
from reviews.models import Decision, ReviewItem, Status
from reviews.registry import Queue, verdict_label
from reviews.stamps import Stamp, stamps_of


class TileRefused(Refused):
    """One tile stands in the way of the whole batch."""

    def __init__(self, item_id: int, reason: str) -> None:
        super().__init__(reason)
        self.item_id = item_id


def answer(
    *, queue: Queue, seen: Mapping[int, Stamp], curator: User, verdict: str, detail: dict[str, Any]
) -> list[Decision]:
    """Settle the ticked items that are still as they were seen.

    Sent twice, it is recorded once.
    """
    items = ReviewItem.objects.filter(kind=queue.kind, pk__in=seen)
    return services.answering(queue, items, lambda: _answer(queue, seen, curator, verdict, detail))


def _answer(
    queue: Queue, seen: Mapping[int, Stamp], curator: User, verdict: str, detail: dict[str, Any]
) -> list[Decision]:
    asked = ReviewItem.objects.filter(kind=queue.kind).exclude(status=Status.WITHDRAWN)
    items = asked.exclude(pk__in=changed_since(seen)).in_bulk(seen)
    summaries = queue.summarise([item for item in items.values() if item.status == Status.OPEN])
    ids = [pk for pk in seen if pk in items]
    for pk in ids:
        if pk in summaries and verdict in summaries[pk].ruled_out:
            reason = gettext("“%(answer)s” does not apply to it.")
            raise TileRefused(pk, reason % {"answer": verdict_label(queue, verdict)})
    return _record(ids, curator, verdict, detail) if ids else []


def changed_since(seen: Mapping[int, Stamp]) -> set[int]:
    return {pk for pk, stamp in stamps_of(seen).items() if stamp != seen[pk]}


def _record(
    ids: Sequence[int], curator: User, verdict: str, detail: dict[str, Any]
) -> list[Decision]:
    def record(first: int) -> list[Decision]:
        return services.record_batch(
            item_ids=ids[:first], curator=curator, verdict=verdict, detail=detail
        )

    def refusal_of(first: int) -> str:
        with transaction.atomic():
            try:
                record(first)
            except services.AlreadyDecided:
                pass
            except Refused as refusal:
                return str(refusal)
            transaction.set_rollback(True)
        return ""

    try:
        return record(len(ids))
    except services.AlreadyDecided:
        return []
    except Refused as refusal:
        # Tiles can contradict one another, so the culprit is the first that cannot join the rest.
        place = bisect_left(range(1, len(ids)), True, key=lambda first: bool(refusal_of(first)))
        raise TileRefused(ids[place], refusal_of(place + 1) or str(refusal)) from refusal
