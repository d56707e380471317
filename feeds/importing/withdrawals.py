"""Taking offers off sale. They keep their rows and products, so that they can come back."""

from collections.abc import Callable, Container, Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from catalog import topics
from catalog.models import ImportChunk, Offer, Seller
from catalog.products import membership
from catalog.selectors import OfferName, offer_ids_by_name
from catalog.text import UNSTORABLE, quoted
from common.bulk import BATCH_SIZE, batches
from common.messages import Message
from feeds.importing.offer_writer import announce_now
from feeds.importing.records import add_chunk
from feeds.importing.storing import Storing, import_transaction
from feeds.importing.survey import Survey
from jobs.locks import lock

EXAMPLES = 10


class Missing(NamedTuple):
    """The listed offers that a full replacement lacks."""

    offer_ids: list[int]
    examples: list[str]
    # Why they may not be withdrawn unless the seller confirms it.
    hold: str
    # How many more it lacks, which its check did not announce. They stay.
    spared: int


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


def withdraw(offer_ids: Sequence[int], arrival: datetime, storing: Storing | None = None) -> None:
    record, announce = (storing.record, storing.announce) if storing else (None, announce_now)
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
            announce(topics.OFFERS_RESTOCKED, listed)


def find_missing(
    seller: str,
    survey: Survey,
    *,
    arrival: datetime,
    announced: Container[int] | None,
    other_cells: Callable[[], Iterable[str]],
) -> Missing:
    """Only the `announced` offers, if those are given. The rest is as in Feed."""
    listed = Offer.objects.filter(seller__name=seller, withdrawn_at=None).order_by("pk")
    rows = listed.values_list("pk", "external_id", "set_at")
    doubted = {name for _, name in survey.unclear}
    missing: dict[str, int] = {}
    count = spared = 0
    for pk, name, set_at in rows.iterator(chunk_size=BATCH_SIZE):
        count += 1
        doubted.discard(name)
        if name in survey.ids or (set_at and set_at > arrival):
            continue
        if announced is None or pk in announced:
            missing[name] = pk
        else:
            spared += 1

    why = None
    if len(missing) * 2 > count:
        why = Message("which is more than half")
    elif missing and (row := next((row for row, name in survey.unclear if name in doubted), None)):
        why = Message(
            "but row %(row)s has no id that can be trusted, and may be one of them", row=row
        )
    elif missing and (found := next((cell for cell in other_cells() if cell in missing), None)):
        why = Message("but %(id)s is on a sheet that is not read", id=quoted(found))
    hold = why and Message(
        "The file would withdraw %(number)s of the %(listed)s listed offers, %(why)s.",
        "would_withdraw",
        number=len(missing),
        listed=count,
        why=why,
    )
    return Missing(list(missing.values()), list(islice(missing, EXAMPLES)), hold or "", spared)
