"""How much shoppers look at each offer. The engine that knows writes it down here."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from common.bulk import batches, insert_rows, update_rows
from jobs.locks import lock
from reviews.models import OfferTraffic, ReviewItem, Status
from reviews.registry import queues

LOCK = "reviews.traffic"


def traffic_of(offer_ids: Iterable[int]) -> dict[int, int]:
    """Offers without any are left out."""
    rows = OfferTraffic.objects.values_list("offer", "events")
    return {pk: n for batch in batches(set(offer_ids)) for pk, n in rows.filter(offer__among=batch)}


def record_traffic(events: Mapping[int, int]) -> None:
    """Replace every offer's number of events, and reorder the open items by it."""
    with transaction.atomic():
        lock(LOCK)
        OfferTraffic.objects.all().delete()
        insert_rows(OfferTraffic, ["offer_id", "events"], events.items())
    for queue in queues():
        items = ReviewItem.objects.filter(kind=queue.kind, status=Status.OPEN)
        rows = items.values_list("pk", "traffic", "first_offer", "second_offer")
        changed = [
            (pk, new)
            for pk, old, first, second in rows
            if (new := events.get(first, 0) + events.get(second, 0)) != old
        ]
        # A batch at a time, so that no curator waits long for the lock.
        for batch in batches(changed):
            with transaction.atomic():
                lock(queue.lock)
                update_rows(ReviewItem, ["traffic"], batch)
