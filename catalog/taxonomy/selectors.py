"""What the pages read about the tree."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet

from catalog.categories.filing import Filing
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, FormerPath
from catalog.selectors import unreverted
from catalog.taxonomy.category_names import own_category_ids, with_ancestors
from catalog.text import MOST_SEARCH_WORDS, fold


class Branch(NamedTuple):
    category: Category
    # With all that is below it.
    offers: int
    children: int
    is_own_name: bool


def in_sight() -> QuerySet[Category]:
    """All categories but those that reverts have left empty, and that only feeds had brought."""
    return Category.objects.exclude(pk__in=left_by_reverts())


def left_by_reverts() -> set[int]:
    from_feeds = Category.objects.filter(origin=Category.Origin.FEED)
    # Every small run asks, and most catalogs have had no revert.
    if not from_feeds.filter(lost_offers=True).exists():
        return set()
    unused = from_feeds.exclude(Exists(unreverted().filter(category=OuterRef("pk")))).exclude(
        Exists(unreverted().filter(sent_category=OuterRef("pk")))
    )
    if not (left := set(unused.filter(lost_offers=True).values_list("pk", flat=True))):
        return left
    parents = dict(Category.objects.values_list("pk", "parent"))
    gone = with_ancestors(left, parents).intersection(unused.values_list("pk", flat=True))
    return gone - with_ancestors(parents.keys() - gone, parents)


def branches() -> list[Branch]:
    """Every category, each after its parent."""
    every = sorted(in_sight(), key=lambda each: fold(each.path).split(SEPARATOR))
    offers = unreverted().order_by().values_list("category").annotate(Count("pk"))
    sizes, own = Counter[int | None](dict(offers)), own_category_ids()
    for category in sorted(every, key=lambda each: -len(each.path)):
        sizes[category.parent_id] += sizes[category.pk]
    children = Counter(category.parent_id for category in every)
    return [Branch(each, sizes[each.pk], children[each.pk], each.pk in own) for each in every]


def is_found_by(category: Category, query: str) -> bool:
    text = fold(f"{category.path} {category.external_id}")
    return all(word in text for word in fold(query).split()[:MOST_SEARCH_WORDS])


def former_paths(category: Category) -> list[str]:
    """Its own, and those of the categories that it took in."""
    filing = Filing.load(with_rules=False)
    keys = [key for key in filing.successors if filing.current(key) == category.pk]
    former = FormerPath.objects.filter(category__in=[category.pk, *keys]).order_by("path")
    return list(former.values_list("path", flat=True))


def split_parts(category: Category) -> list[tuple[str, str]]:
    """Each path with its words, as `operations.split` takes them."""
    rules = category.split_rules.filter(part__is_retired=False).select_related("part")
    return [(rule.part.path, ", ".join(rule.words)) for rule in rules]
