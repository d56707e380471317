"""Each product's best tags: its words and phrases, given tags, brand and categories."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from recall.core.sparse import Floats, Ints, Mask, keep_largest, matrix
from recall.core.vocabulary import Origin, Vocabulary, rarity
from recall.core.words import LONGEST_NAME, Term, name_key, read_terms, singulars

TAGS_PER_PRODUCT = 30
DESCRIPTION_TERMS = 100
DESCRIPTION_LENGTH = 1_500
# Each mention in the description adds this, up to twice.
DESCRIPTION_WEIGHT = 0.2
# Two words are a phrase when they stand together this often, and this far above chance (NPMI).
PHRASE_PRODUCTS = 4
PHRASE_COHESION = 0.5
# Two short words that this rarely part are no tags of their own: "wi" and "fi".
INSEPARABLE_FROM = 0.9
SHORT_WORD = 3
# Shoppers keep to a brand more than to any word.
BRAND_WEIGHT = 1.5
# A name is a brand only if this share of the products that have it give it as theirs.
BRAND_FROM = 0.2
# A tag of one product relates it to nothing. It is kept so that a search finds the product.
LONE_WEIGHT = 0.1


@dataclass(frozen=True)
class Wording:
    """What one offer says of itself."""

    title: str
    description: str = ""
    brand: str = ""
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()


def tag_products(products: Iterable[Sequence[Wording]]) -> tuple[Vocabulary, csr_array]:
    """The tags, and a row of their weights for each product, given as its offers."""
    terms = _Terms()
    for offers in products:
        terms.add_product(offers)
    weights, keys, labels, origins = terms.merged()
    counts = np.bincount(weights.indices, minlength=len(keys))
    worth = rarity(counts, weights.shape[0])
    scale = worth * np.where(counts > 1, 1, LONE_WEIGHT)
    weights.data *= (scale * np.where(origins == Origin.BRAND, BRAND_WEIGHT, 1))[weights.indices]
    weights = keep_largest(weights, TAGS_PER_PRODUCT)

    counts = np.bincount(weights.indices, minlength=len(keys))
    used = np.array(sorted(np.flatnonzero(counts), key=keys.__getitem__), np.int32)
    vocabulary = Vocabulary(
        [keys[term] for term in used],
        [labels[term] for term in used],
        origins[used],
        counts[used].astype(np.int32),
        worth[used],
    )
    return vocabulary, csr_array(weights[:, used].sorted_indices())


def offer_terms(offer: Wording) -> Iterator[tuple[Term, Origin]]:
    """A term may come more than once. Its highest weight counts."""
    for term in read_terms(offer.title):
        yield term, Origin.PHRASE if term.parts else Origin.WORD
    described = islice(read_terms(offer.description[:DESCRIPTION_LENGTH]), DESCRIPTION_TERMS)
    for term, times in Counter(described).items():
        weight = term.weight * DESCRIPTION_WEIGHT * min(times, 2)
        yield term._replace(weight=weight), Origin.PHRASE if term.parts else Origin.WORD
    for origin, names in (
        (Origin.GIVEN, offer.tags),
        (Origin.BRAND, [offer.brand]),
        (Origin.CATEGORY, offer.categories),
    ):
        for name in names:
            if len(name) <= LONGEST_NAME and (key := name_key(name)):
                yield Term(key, " ".join(name.split()), 1.0), origin


class _Terms:
    """Everything that could become a tag, and the products that have it."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.labels: list[str] = []
        self.origins = array("b")
        self.votes = array("i")
        self.brand_uses: Counter[int] = Counter()
        # For a possible phrase, its two words; -1 otherwise.
        self.firsts, self.lasts = array("i"), array("i")
        self.columns, self.weights, self.ends = array("i"), array("f"), array("q", [0])

    def add_product(self, offers: Sequence[Wording]) -> None:
        total: dict[int, float] = {}
        for offer in offers:
            own: dict[int, float] = {}
            for term, origin in offer_terms(offer):
                column = self._column(term, origin)
                own[column] = max(own.get(column, 0), term.weight)
                if origin == Origin.BRAND:
                    self.brand_uses[column] += 1
            # So that one seller's "free shipping" weighs little beside what all of them say.
            for column, weight in own.items():
                total[column] = total.get(column, 0) + weight / len(offers)
        self.columns.extend(total)
        self.weights.extend(total.values())
        self.ends.append(len(self.columns))

    def _column(self, term: Term, origin: Origin) -> int:
        column = self.ids.setdefault(term.key, len(self.ids))
        if column == len(self.labels):
            self.labels.append(term.key if term.label == term.key else term.label)
            self.origins.append(origin)
            self.votes.append(1)
            self.firsts.append(self.ids[term.parts[0]] if term.parts else -1)
            self.lasts.append(self.ids[term.parts[1]] if term.parts else -1)
        elif origin > self.origins[column]:
            self.labels[column], self.origins[column], self.votes[column] = term.label, origin, 1
        elif origin == self.origins[column]:
            # A running majority vote on the spelling, which needs no count for each.
            self.votes[column] += 1 if term.label == self.labels[column] else -1
            if self.votes[column] < 0:
                self.labels[column], self.votes[column] = term.label, 1
        return column

    def merged(self) -> tuple[csr_array, list[str], list[str], Ints]:
        """Weights, keys, labels and origins, with real phrases only and plurals made singular."""
        shape = len(self.ends) - 1, len(self.ids)
        parts = np.array(self.weights), np.array(self.columns), np.array(self.ends)
        weights = csr_array(parts, shape=shape)
        counts = np.bincount(weights.indices, minlength=shape[1])
        origins = np.array(self.origins)
        for term, uses in self.brand_uses.items():
            if origins[term] == Origin.BRAND and uses < BRAND_FROM * counts[term]:
                origins[term] = Origin.GIVEN
        kept = np.flatnonzero(self._real_terms(counts, origins, shape[0]))
        # The one that lends a merged term its label comes first.
        kept = kept[np.lexsort((-counts[kept], -origins[kept]))]

        all_keys = list(self.ids)
        ids: dict[str, int] = {}
        columns = [ids.setdefault(self._singular(all_keys[term]), len(ids)) for term in kept]
        leaders = kept[np.unique(columns, return_index=True)[1].astype(int)]
        merged = weights @ matrix(np.ones(len(kept)), kept, columns, (shape[1], len(ids)))
        np.minimum(merged.data, 1, out=merged.data)
        return merged, list(ids), [self.labels[term] for term in leaders], origins[leaders]

    def _real_terms(self, counts: Ints, origins: Ints, products: int) -> Mask:
        real = origins != Origin.PHRASE
        firsts, lasts = np.array(self.firsts), np.array(self.lasts)
        phrases = np.flatnonzero((firsts >= 0) & (counts >= PHRASE_PRODUCTS))
        alone = counts[firsts[phrases]], counts[lasts[phrases]]
        cohesive = cohesion(counts[phrases], *alone, products)
        real[phrases[cohesive >= PHRASE_COHESION]] = True
        bound = phrases[counts[phrases] >= INSEPARABLE_FROM * np.maximum(*alone)]
        for phrase in bound[real[bound]]:
            halves = np.array([firsts[phrase], lasts[phrase]])
            if all(len(self.labels[half]) <= SHORT_WORD for half in halves):
                real[halves[origins[halves] == Origin.WORD]] = False
        return real

    def _singular(self, key: str) -> str:
        return " ".join(
            next((form for form in singulars(word) if form in self.ids), word)
            for word in key.split(" ")
        )


def cohesion(together: Floats | Ints, one: Ints, other: Ints, total: int) -> Floats:
    """Normalised pointwise mutual information: 0 by chance, 1 when neither comes alone."""
    share = together / (total + 1)
    return np.log(share / (one / (total + 1)) / (other / (total + 1))) / -np.log(share)
