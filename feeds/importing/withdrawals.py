"""Taking offers off sale. They keep their rows and products, so that they can come back."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from catalog import topics
from catalog.models import Import, ImportChunk, Offer, Seller
from catalog.products import membership
from catalog.selectors import OfferName, offer_ids_by_name
from catalog.text import UNSTORABLE
from common.bulk import BATCH_SIZE, batches
from feeds.importing.records import add_chunk
from feeds.importing.storing import import_transaction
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
    seller = Seller.objects.get(pk=seller_id).name
    unknown = withdraw_named_offers([(seller, name) for name in dict.fromkeys(ids)])
    return [name for _, name in unknown]


def withdraw_named_offers(names: Sequence[OfferName]) -> list[OfferName]:
    """Withdraw these offers of any sellers, and return the names of those that do not exist."""
    arrival = timezone.now()
    with import_transaction():
        found = offer_ids_by_name(name for name in names if not UNSTORABLE.search("".join(name)))
        withdraw(sorted(found.values()), arrival)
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
