"""What the active classifier found wrong with the tree itself."""

from typing import NamedTuple

from anomalies import browsing, names
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Offer, SplitRule
from engines.versions.selectors import active_version

EXAMPLES = 3


class Overlap(NamedTuple):
    category: Category
    other: Category
    offers: int
    of: int


class Flood(NamedTuple):
    category: Category
    word: str
    offers: int
    examples: list[Offer]

    @property
    def path(self) -> str:
        """Proposed for its own category: beside this one, or within a department."""
        above = self.category.path.rpartition(SEPARATOR)[0] or self.category.path
        return f"{above}{SEPARATOR}{self.word.capitalize()}"


class Advice(NamedTuple):
    floods: list[Flood]
    overlaps: list[Overlap]


def tree_advice(about: Category | None = None) -> Advice:
    """Without what an admin has seen to since."""
    version = active_version(names.CLASSIFIER)
    floods, overlaps = (
        [row for row in (version.statistics.get(kind, ()) if version else ()) if _names(row, about)]
        for kind in ("floods", "overlaps")
    )
    if not (floods or overlaps):
        return Advice([], [])
    tree = Category.objects.in_bulk()
    ruled = {
        (category, word.rstrip("*"))
        for category, words in SplitRule.objects.values_list("category", "words")
        for word in words
    }
    shown = [pk for *_, offers in floods for pk in offers[:EXAMPLES]]
    examples = browsing.for_tiles(Offer.objects.filter(pk__among=shown)).in_bulk()
    return Advice(
        [
            Flood(tree[pk], word, len(ids), [*filter(None, map(examples.get, ids[:EXAMPLES]))])
            for pk, word, ids in floods
            if pk in tree and (pk, word) not in ruled
        ],
        [
            Overlap(tree[one], tree[other], *counts)
            for one, other, *counts in overlaps
            if one in tree and other in tree
        ],
    )


def _names(row: list[object], category: Category | None) -> bool:
    return category is None or category.pk in row[:2]
