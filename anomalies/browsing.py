"""What the pages read about categories and their members."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from anomalies.models import Reason
from anomalies.selectors import flagged, reference_offer_ids
from catalog.models import Category, CategoryName, Offer
from catalog.selectors import unreverted
from catalog.taxonomy.category_names import own_category_ids
from catalog.text import MOST_SEARCH_WORDS, fold
from engines.encoders.models import PhotoPrint

# Offers read for each one shown, because the most typical are often one product many times over.
READ_AHEAD = 10


@dataclass(frozen=True)
class Health:
    category: Category
    offers: int
    checked: int
    flagged: int

    @property
    def sound_share(self) -> float | None:
        """Of the offers that the models have seen, those that no flag is open on."""
        return max(0, 1 - self.flagged / self.checked) if self.checked else None


def healths(category: Category | None = None) -> list[Health]:
    """Of that category, or of all that hold offers: those with the most flags first."""
    offers = (
        unreverted().filter(category=category) if category else unreverted().exclude(category=None)
    )
    flags = dict(flagged(offers).order_by().values_list("category").annotate(Count("pk")))
    counts = offers.order_by().values_list("category").annotate(Count("pk"), Count("assessment"))
    categories = {category.pk: category} if category else Category.with_retired.in_bulk()
    found = [Health(categories[pk], size, seen, flags.get(pk, 0)) for pk, size, seen in counts]
    return sorted(found, key=lambda health: (-health.flagged, health.category.path))


def flags_by_reason(category: Category) -> list[tuple[str, int]]:
    offers = flagged(category.offers.all()).order_by()
    counts = dict(offers.values_list("assessment__reason").annotate(Count("pk")))
    return [(str(label), counts[reason]) for reason, label in Reason.choices if reason in counts]


def for_tiles(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    related = offers.select_related("seller", "photo", "product", "assessment")
    return related.defer("description", "sent", "attributes", "search_text", "assessment__evidence")


def references(category: Category) -> QuerySet[Offer]:
    return for_tiles(category.offers.filter(pk__in=reference_offer_ids())).order_by("pk")


def most_typical(category: Category) -> QuerySet[Offer]:
    """Of its checked offers. A flagged one never counts as typical, however many are like it."""
    doubted = list(flagged(category.offers.all()).values_list("pk", flat=True))
    return _by_typicality(category).exclude(pk__among=doubted)


def unchecked(category: Category) -> QuerySet[Offer]:
    return for_tiles(unreverted().filter(category=category, assessment=None)).order_by("pk")


def extremes(category: Category, count: int) -> tuple[list[Offer], list[Offer]]:
    """The most and the least typical of its checked offers. A small category is cut in two."""
    lowest = list(_by_typicality(category).reverse()[: 2 * count])
    least = lowest[: (len(lowest) + 1) // 2]
    most = most_typical(category).exclude(pk__in=[offer.pk for offer in least])
    return showcase(most, len(least)), least


def _by_typicality(category: Category) -> QuerySet[Offer]:
    """In the order of an index, so that a large category is not sorted for each question."""
    checked = for_tiles(category.offers.filter(assessment__isnull=False))
    return checked.order_by("-assessment__typicality", "assessment__offer_id")


def mapped_names() -> QuerySet[CategoryName]:
    """Each with the `count` of the offers that its seller sends under it."""
    sent = unreverted().filter(seller=OuterRef("seller"), sent_category=OuterRef("sent_category"))
    size = sent.order_by().values("seller").annotate(size=Count("pk")).values("size")
    names = CategoryName.objects.select_related("seller", "sent_category", "category")
    counted = names.annotate(count=Coalesce(Subquery(size), 0))
    return counted.order_by("seller__name", "sent_category__path")


def showcase(typical: QuerySet[Offer], count: int, *, first: Sequence[Offer] = ()) -> list[Offer]:
    """A few of the most typical: different products, and where possible with a real photo."""
    read = list(typical[: count * READ_AHEAD])
    prints = PhotoPrint.objects.filter(photo__in=[offer.photo_id for offer in read])
    blank = {None, *prints.filter(placeholder=True).values_list("photo", flat=True)}
    chosen = list(first)
    for offer in sorted(read, key=lambda each: each.photo_is_wrong or each.photo_id in blank):
        if all(o.product_id != offer.product_id and o.title != offer.title for o in chosen):
            chosen.append(offer)
    return chosen[:count]


def holds_words(category: Category, query: str) -> bool:
    path = fold(category.path)
    return all(word in path for word in fold(query).split()[:MOST_SEARCH_WORDS])


def tree_categories() -> list[Category]:
    """Those of the marketplace, without the names that are only one seller's own."""
    own = own_category_ids()
    return [category for category in Category.objects.all() if category.pk not in own]


def search_tree(query: str) -> list[Category]:
    """The categories whose path holds every word; first those whose own name does."""
    words = fold(query).split()[:MOST_SEARCH_WORDS]

    def rank(category: Category) -> tuple[bool, int]:
        name = fold(category.name)
        return name != " ".join(words), sum(word not in name for word in words)

    return sorted((each for each in tree_categories() if holds_words(each, query)), key=rank)
