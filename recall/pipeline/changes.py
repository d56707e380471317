"""Which offers the index has not seen as they are now.

The database sums up each range of offers, and only the ranges whose sums have changed are read.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from catalog.models import Offer
from common.bulk import batches, put_rows
from common.bulk_numbers import read_numbers
from engines.versions.training import fingerprint_of
from recall.models import OfferRange
from recall.pipeline.reading import CONTENT, tagged_offers

OFFERS_PER_RANGE = 256
RANGES_AT_ONCE = 100
STATE = np.dtype([(name, "<i8") for name in ("offer", "product", "category", "content")])


class Change(NamedTuple):
    """Rows of STATE for all the offers of one range."""

    number: int
    checksum: str
    before: NDArray[Any]
    now: NDArray[Any]

    def differing(self) -> NDArray[Any]:
        """A changed offer is here as it was, and as it is."""
        rows = set(self.before.tolist()) ^ set(self.now.tolist())
        return np.array(sorted(rows), STATE)


def changed_ranges(offer_ids: Collection[int] | None = None) -> Iterator[Change]:
    """Among those of these offers, or among all."""
    # The sums are read before the offers, so that what changes meanwhile is found by the next run.
    stored = OfferRange.objects.values_list("number", "checksum")
    if offer_ids is None:
        sums, seen = _checksums(tagged_offers()), dict(stored)
    else:
        wanted = sorted({pk // OFFERS_PER_RANGE for pk in offer_ids})
        sums, seen = {}, dict(stored.filter(number__among=wanted))
        for numbers in batches(wanted, RANGES_AT_ONCE):
            sums |= _checksums(_within(numbers))
    changed = sorted(each for each in {*sums, *seen} if sums.get(each, "") != seen.get(each))
    for numbers in batches(changed, RANGES_AT_ONCE):
        before = dict(OfferRange.objects.filter(number__in=numbers).values_list("number", "offers"))
        columns = _within(numbers).values_list("pk", "product", "category", CONTENT)
        now = read_numbers(columns.order_by(), STATE)
        for number in numbers:
            yield Change(
                number,
                sums.get(number, ""),
                np.frombuffer(before.get(number, b""), STATE),
                now[now["offer"] // OFFERS_PER_RANGE == number],
            )


def record_seen(changes: Iterable[Change]) -> None:
    for batch in batches(changes, RANGES_AT_ONCE):
        rows = ((each.number, each.checksum, each.now.tobytes()) for each in batch)
        put_rows(OfferRange, ["number", "checksum", "offers"], rows)


def _within(numbers: list[int]) -> QuerySet[Offer]:
    starts = (number * OFFERS_PER_RANGE for number in numbers)
    ranges = (Q(pk__gte=start, pk__lt=start + OFFERS_PER_RANGE) for start in starts)
    return tagged_offers().filter(reduce(or_, ranges))


def _checksums(offers: QuerySet[Offer]) -> dict[int, str]:
    # Weighed by its offer's place too, so that two moves do not cancel out.
    place = Cast(F("pk") % OFFERS_PER_RANGE + 1, BigIntegerField())
    filing = Coalesce("category", 0, output_field=BigIntegerField())
    totals = (
        offers.annotate(number=F("pk") / OFFERS_PER_RANGE)
        .values_list("number")
        .annotate(
            offers=Count("pk"),
            contents=Sum(CONTENT),
            products=Sum("product"),
            places=Sum(place * F("product"), output_field=BigIntegerField()),
            filings=Sum(place * filing),
        )
        .order_by()
    )
    return {number: fingerprint_of(*map(int, sums))[:16] for number, *sums in totals}
