"""Which offers the index has not seen as they are now.

The database sums up each range of offers, and only the ranges whose sums have changed are read.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Count, F, Q, Sum
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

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


def changed_ranges() -> Iterator[Change]:
    # Before the offers, so that what changes meanwhile is found by the next run.
    sums, seen = _checksums(), dict(OfferRange.objects.values_list("number", "checksum"))
    changed = sorted(each for each in {*sums, *seen} if sums.get(each, "") != seen.get(each))
    for numbers in batches(changed, RANGES_AT_ONCE):
        before = dict(OfferRange.objects.filter(number__in=numbers).values_list("number", "offers"))
        starts = (number * OFFERS_PER_RANGE for number in numbers)
        within = reduce(or_, (Q(pk__gte=at, pk__lt=at + OFFERS_PER_RANGE) for at in starts))
        columns = tagged_offers().filter(within).values_list("pk", "product", "category", CONTENT)
        now = read_numbers(columns.order_by(), STATE)
        for number in numbers:
            yield Change(
                number,
                sums.get(number, ""),
                np.frombuffer(before.get(number, b""), STATE),
                now[now["offer"] // OFFERS_PER_RANGE == number],
            )


def record_seen(changes: Iterator[Change] | list[Change]) -> None:
    for batch in batches(changes, RANGES_AT_ONCE):
        rows = ((each.number, each.checksum, each.now.tobytes()) for each in batch)
        put_rows(OfferRange, ["number", "checksum", "offers"], rows)


def _checksums() -> dict[int, str]:
    # Weighed by its offer's place too, so that two moves do not cancel out.
    place = Cast(F("pk") % OFFERS_PER_RANGE + 1, BigIntegerField())
    filing = Coalesce("category", 0, output_field=BigIntegerField())
    totals = (
        tagged_offers()
        .annotate(number=F("pk") / OFFERS_PER_RANGE)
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
