"""Where the other sellers of an offer's product file it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from anomalies.core.offer import PlainOffer
from catalog.categories.paths import SEPARATOR
from catalog.models import Offer
from catalog.selectors import counted


class Vote(NamedTuple):
    # The other category that most of them choose, or 0.
    rival: int = 0
    # From -1, as ever more of them agree with the offer, to 1, as they agree on the rival.
    against: float = 0.0


def sellers_votes(offers: Sequence[PlainOffer], outside_tree: Collection[int]) -> list[Vote]:
    """A seller counts once, however many offers it has."""
    asked = Offer.objects.filter(pk__among=[each.id for each in offers])
    places = {pk: place for pk, *place in asked.values_list("pk", "product", "seller")}
    siblings = counted().filter(product__in=asked.values("product"), category__isnull=False)
    filings = siblings.values_list("product", "seller", "category", "category__path")
    tallies: dict[int, Counter[int]] = defaultdict(Counter)
    cast: dict[tuple[int, ...], set[int]] = defaultdict(set)
    paths = {}
    for product, seller, category, path in filings.order_by().distinct():
        if category not in outside_tree:
            tallies[product][category] += 1
            cast[product, seller].add(category)
            paths[category] = path + SEPARATOR

    def vote(offer: PlainOffer) -> Vote:
        product, seller = places[offer.id]
        others = tallies[product] - Counter(cast[product, seller])
        home = paths.get(offer.category, SEPARATOR)
        # A wider or narrower category says nothing against this one.
        rivals = [c for c in others if not (paths[c].startswith(home) or home.startswith(paths[c]))]
        rival = max(sorted(rivals), key=others.__getitem__, default=0)
        return Vote(rival, (others[rival] - others[offer.category]) / (others.total() + 1))

    return [*map(vote, offers)]
