"""The offers that a curator saw when answering "same". They stay together, and are no labels.

A later answer may part them, and an undo lets them go. Whoever writes holds `membership.LOCK`.
"""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from common.arrays import Ints, positions
from common.bulk import batches, insert_rows
from matcher.core.clustering.standing import Marks
from matcher.models import MustLink
from matcher.store.offers import Offers, numbers_of

_ROW = np.dtype([("offer", np.int64), ("item", np.int64)])


def link(seen: Mapping[int, Mapping[int, int]]) -> None:
    """For each answered item, the offers that it showed, with their products."""
    for batch in batches(seen):
        MustLink.objects.filter(item__in=batch).delete()
    rows = [(item, *row) for item, offers in seen.items() for row in sorted(offers.items())]
    insert_rows(MustLink, ["item_id", "offer_id", "side"], rows)


def unlink(item_ids: Collection[int]) -> None:
    """Their answers were undone."""
    for batch in batches(item_ids):
        items = MustLink.objects.filter(item__in=batch).values_list("item", flat=True)
        for item in set(items):
            _unlink(item)


def _unlink(item_id: int) -> None:
    """Later answers showed the two sides as one, and keep only the side that they were about."""
    own = MustLink.objects.filter(item=item_id)
    if not (rows := list(own.values_list("pk", "offer", "side").order_by("pk"))):
        return
    side_of = {offer: side for _, offer, side in rows}
    larger = Counter(side_of.values()).most_common(1)[0][0]
    later = MustLink.objects.filter(pk__gt=rows[-1][0], offer__in=own.values("offer"))
    columns = "pk", "offer", "item__first_offer", "item__second_offer"
    cut = [
        pk
        for pk, offer, first, second in later.values_list(*columns)
        if side_of[offer] != side_of.get(first, side_of.get(second, larger))
    ]
    for batch in batches(cut):
        MustLink.objects.filter(pk__in=batch).delete()
    own.delete()


def linked(offers: Offers, *, undone: Collection[int] = ()) -> Ints:
    """The clusters that answers hold together. `undone` is as for `StandingMerges`."""
    rows = numbers_of(MustLink.objects.values_list("offer", "item"), "offer", offers.ids, _ROW)
    marks = Marks(positions(offers.ids, rows["offer"]), rows["item"])
    clusters = marks.clusters(offers.products)
    if not undone:
        return clusters
    among = np.isin(offers.products, offers.products[np.isin(offers.ids, list(undone))])
    return marks.rejoined(clusters, among)
