"""A tag and its neighbourhood, for pages, the API and exports."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext, gettext_lazy

from catalog.models import Category
from recall.core.graph.edges import EVIDENCE
from recall.core.graph.network import BANNED
from recall.core.scoring.ranking import Ranker
from recall.core.sparse import weighted_sum
from recall.core.tags.vocabulary import Origin
from recall.serving.current import current_ranker
from recall.serving.lookups import category_rows
from recall.serving.shelf import Card, Shelf

EVIDENCE_WORDS = {
    "behaviour": gettext_lazy("shoppers go from one to the other"),
    "meaning": gettext_lazy("they stand among the same other tags"),
    "relation": gettext_lazy("an imported relation links them"),
    "tree": gettext_lazy("one is a category within the other"),
    "together": gettext_lazy("products have both"),
}
# Weaker evidence is not worth a mention.
MENTIONED_FROM = 0.1


class Neighbour(NamedTuple):
    tag: "Tag"
    weight: float
    why: str


@dataclass(frozen=True)
class Tag:
    ranker: Ranker
    position: int

    @property
    def key(self) -> str:
        return self.ranker.index.vocabulary.keys[self.position]

    @property
    def name(self) -> str:
        return self.ranker.network.label(self.position)

    @property
    def own_name(self) -> str:
        """As the catalog spells it, whatever a curator has called it."""
        return self.ranker.index.vocabulary.labels[self.position]

    @property
    def origin(self) -> str:
        """word, phrase, given, brand, category, attribute or author."""
        return Origin(self.ranker.index.vocabulary.origins[self.position]).name.lower()

    @property
    def product_count(self) -> int:
        return int(self.ranker.index.vocabulary.product_counts[self.position])

    @property
    def is_banned(self) -> bool:
        return bool(self.ranker.network.heads[self.position] == BANNED)

    @property
    def is_dropped(self) -> bool:
        """For being like the banned ones. It counts only in a search."""
        return bool(self.ranker.network.is_dropped[self.position])

    @property
    def head(self) -> "Tag":
        """The one that stands for it and its synonyms."""
        head = int(self.ranker.network.heads[self.position])
        return self if head == BANNED else Tag(self.ranker, head)

    def synonyms(self) -> list["Tag"]:
        return [
            Tag(self.ranker, tag) for tag in self.ranker.network.synonyms(self.position).tolist()
        ]

    def neighbours(self, limit: int, category: Category | None = None) -> list[Neighbour]:
        """The strongest first. With a category, only tags of its products."""
        tags, weights = self.ranker.network.neighbours(self.position)
        if (visible := category_rows(self.ranker, category)) is not None:
            kept = np.array([visible[self.ranker.products_with(tag)].any() for tag in tags], bool)
            tags, weights = tags[kept], weights[kept]
        return [
            Neighbour(other := Tag(self.ranker, tag), weight, self._why(other, weight))
            for tag, weight in zip(tags[:limit].tolist(), weights.tolist(), strict=False)
        ]

    def evidence(self, other: "Tag") -> dict[str, float]:
        """What the build found for an edge between the two, by the names in EVIDENCE."""
        found = self.ranker.index.edges.between(self.position, other.position)
        return {} if found is None else dict(zip(EVIDENCE, found.tolist(), strict=True))

    def products(self, limit: int, also: "Tag | None" = None) -> list[Card]:
        """Available products, the most typical of them first; with `also`, that have both."""
        index, rows = self.ranker.index, self.ranker.products_with(self.position)
        usual = weighted_sum(index.products.rows, rows, 1 / index.products.lengths[rows])
        scores = np.zeros(len(index.rows), np.float32)
        scores[rows] = 1 + index.products.rows[rows] @ usual / index.products.lengths[rows]
        if also is not None:
            scores *= np.isin(np.arange(len(scores)), self.ranker.products_with(also.position))
        shelf = Shelf(index.rows)
        return list(map(shelf.card, shelf.pick([(scores, limit)])[0]))

    def _why(self, other: "Tag", weight: float) -> str:
        if weight == 1:
            return gettext("A curator confirmed it.")
        evidence = self.evidence(other)
        ranked = sorted(evidence, key=evidence.__getitem__, reverse=True)
        said = [str(EVIDENCE_WORDS[name]) for name in ranked if evidence[name] >= MENTIONED_FROM]
        return "; ".join(said or [gettext("they are related through a synonym")]).capitalize() + "."


def find_tag(name: str) -> Tag | None:
    """By its own name or a curator's, in any case, singular or plural."""
    ranker = current_ranker()
    position = ranker.network.find(name)
    return None if position is None else Tag(ranker, position)


def tag_with_key(key: str, ranker: Ranker) -> Tag | None:
    position = ranker.index.vocabulary.find_key(key)
    return None if position is None else Tag(ranker, position)


def tags_of_offer(offer_key: int) -> list[Tag]:
    """Those of its product, the weightiest first, without the banned and without repeats."""
    ranker = current_ranker()
    [row] = ranker.index.rows.of_offers(np.array([offer_key])).tolist()
    if row < 0:
        return []
    taste = ranker.taste_of_product(row)
    heads = ranker.network.heads[taste.tags[np.argsort(-taste.weights, kind="stable")]]
    return [Tag(ranker, head) for head in dict.fromkeys(heads.tolist())]
