"""Taking offers off sale. They keep their rows and products, so that they can come back."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog import topics
from catalog.models import Import, ImportChunk, Offer
from catalog.photos.linking import IMPORT_LOCK
from catalog.products import membership
from common.bulk import BATCH_SIZE, batches
from feeds.importing.records import add_chunk
from jobs import outbox
from jobs.locks import lock

EXAMPLES = 10


class Missing(NamedTuple):
    """The listed offers that a full replacement lacks."""

    offer_ids: list[int]
    examples: list[str]
    # Why they may not be withdrawn unless the seller confirms it.
    hold: str


def withdraw_offers(*, seller_id: int, ids: Iterable[str]) -> list[str]:
    """Withdraw a seller's offers at once, and return the ids that name none."""
    arrival = timezone.now()
    names = list(dict.fromkeys(ids))
    found: dict[str, int] = {}
    with transaction.atomic():
        lock(IMPORT_LOCK)
        for batch in batches(filter(_is_storable, names)):
            named = Offer.objects.filter(seller_id=seller_id, external_id__in=batch)
            found.update(named.values_list("external_id", "pk"))
        withdraw(list(found.values()), arrival)
    return [name for name in names if name not in found]


def withdraw(offer_ids: Sequence[int], arrival: datetime, record: Import | None = None) -> None:
    for batch in batches(offer_ids):
        # Regrouping writes the same rows in another order; together they would deadlock.
        lock(membership.LOCK)
        offers = Offer.objects.filter(Q(set_at=None) | Q(set_at__lte=arrival), pk__in=batch)
        before = list(offers.filter(withdrawn_at=None).values_list("pk", "available", "set_at"))
        listed = [row[0] for row in before]
        if record:
            entries = [(pk, available, at and at.timestamp()) for pk, available, at in before]
            add_chunk(record, ImportChunk.Kind.WITHDRAWN, entries)
            record.withdrawn += len(entries)
        offers.update(set_at=arrival)
        if listed:
            now = timezone.now()
            Offer.objects.filter(pk__in=listed).update(
                withdrawn_at=now, updated_at=now, available=False
            )
            outbox.publish(topics.OFFERS_RESTOCKED, {"offer_ids": listed})


def find_missing(
    seller: str, *, named: Collection[str], unclear: Sequence[tuple[int, str]], arrival: datetime
) -> Missing:
    """`named` has the ids of all rows, good or bad; `unclear`, rows whose id may be misread."""
    listed = Offer.objects.filter(seller__name=seller, withdrawn_at=None).order_by("pk")
    rows = listed.values_list("pk", "external_id", "set_at")
    doubted = {name for _, name in unclear}
    missing: list[int] = []
    examples: list[str] = []
    count = 0
    for pk, name, set_at in rows.iterator(chunk_size=BATCH_SIZE):
        count += 1
        doubted.discard(name)
        if name in named or (set_at and set_at > arrival):
            continue
        missing.append(pk)
        if len(examples) < EXAMPLES:
            examples.append(name)

    hold = f"The file would withdraw {len(missing):,} of the {count:,} listed offers"
    if len(missing) * 2 > count:
        return Missing(missing, examples, f"{hold}, which is more than half.")
    if missing and (row := next((row for row, name in unclear if name in doubted), None)):
        reason = f"{hold}, but row {row} has no id that can be trusted, and may be one of them."
        return Missing(missing, examples, reason)
    return Missing(missing, examples, "")


def _is_storable(name: str) -> bool:
    return not any(char == "\0" or "\ud800" <= char <= "\udfff" for char in name)
