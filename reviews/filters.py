"""What a curator narrows a queue to, and its order. All of it lives in the URL."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from django.core.cache import cache
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact

from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Offer
from reviews.models import ReviewItem

# Each has an index, so that the next item is found without sorting the queue.
ORDERS = {
    "": ("-priority", "pk"),
    "traffic": ("-traffic", "-priority", "pk"),
    "oldest": ("created_at", "pk"),
}
# The view in which a queue that has screens asks about one item at a time.
SINGLY = "pairs"
TREE_SECONDS = 10
MOST_OFFERS_LISTED = 10_000


@dataclass(frozen=True)
class Filters:
    category: int | None = None
    seller: int | None = None
    reason: str = ""
    min_score: int | None = None  # in per cent, as the desk shows it
    max_score: int | None = None
    order: str = ""
    view: str = ""
    # Why parts of the URL were left out.
    faults: tuple[str, ...] = field(default=(), compare=False)

    @property
    def parameters(self) -> dict[str, int | str]:
        return {
            name: value
            for name, value in vars(self).items()
            if value not in (None, "", ()) and name != "faults"
        }

    @property
    def query(self) -> str:
        return urlencode(self.parameters)

    @property
    def narrows(self) -> bool:
        return bool(self.parameters.keys() - {"order", "view"})

    @property
    def other_view(self) -> "Filters":
        return replace(self, view="" if self.view else SINGLY)

    def apply(self, items: QuerySet[ReviewItem]) -> QuerySet[ReviewItem]:
        if self.category is not None:
            items = items.filter(category__in=with_those_below([self.category]))
        if self.seller is not None:
            items = items.filter(_about_offers_of(self.seller))
        if self.reason:
            items = items.filter(reason=self.reason)
        if self.min_score is not None or self.max_score is not None:
            # A blind item is in no range: turning up in one would give its score away.
            items = items.filter(~Q(payload__has_key="blind") | Q(payload__blind=False))
        if self.min_score is not None:
            items = items.filter(score__gte=self.min_score / 100)
        if self.max_score is not None:
            items = items.filter(score__lte=self.max_score / 100)
        return items.order_by(*ORDERS[self.order])


UNFILTERED = Filters()


def _about_offers_of(seller: int) -> Q:
    """A small seller's items are looked up. A large one's are soon met along the queue."""
    # In this order, only the index of their names is read.
    offers = Offer.objects.filter(seller=seller).order_by("external_id").values("external_id")
    if offers[MOST_OFFERS_LISTED : MOST_OFFERS_LISTED + 1]:
        # For a join, the database would read all the seller's offers.
        first, second = (
            Exact(Subquery(Offer.objects.filter(pk=OuterRef(side)).values("seller")), seller)
            for side in ("first_offer", "second_offer")
        )
        return Q(first) | Q(second)
    # Apart, or the database would look for the first of them along the whole queue.
    items = ReviewItem.objects.values_list("pk", flat=True)
    theirs = items.filter(first_offer__seller=seller)
    return Q(pk__among=list(theirs.union(items.filter(second_offer__seller=seller))))


def with_those_below(category_ids: Sequence[int]) -> list[int]:
    """Briefly remembered, because each answer needs it a dozen times."""

    def find() -> list[int]:
        within = Q(pk__in=category_ids)
        for path in Category.objects.filter(within).values_list("path", flat=True):
            within |= Q(path__startswith=path + SEPARATOR)
        return list(Category.objects.filter(within).values_list("pk", flat=True))

    key = f"reviews.below.{hash(tuple(category_ids))}"
    return cache.get_or_set(key, find, TREE_SECONDS) or []
