"""Scores for every product: for a history, a product or a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Flags, Floats
from recall.core.graph.network import BANNED, Network
from recall.core.graph.space import Space
from recall.core.scoring.habits import Habits
from recall.core.scoring.histories import interest
from recall.core.scoring.index import ABSENT, Index
from recall.core.scoring.likeness import Likeness
from recall.core.scoring.profiles import RECENT_PRODUCTS, lent_tags, profile
from recall.core.scoring.queries import tags_named
from recall.core.scoring.spelling import Speller
from recall.core.sparse import Gathered, Ints, best, entries, gather, weighted_sum

T = TypeVar("T")

# In the blend, a tag that is related to the shopper's counts this many times its edge.
REACH = 2.5
# So many of the products that others chose lead on to further ones.
FURTHER_FROM = 50
# Beside its own tags, a new product counts what others chose of the products most like it.
BORROWED_WEIGHT = 0.4
# The blend buries products that nobody has met, so every tenth place is theirs.
PLACES_PER_NEW_PRODUCT = 10
# Orders what has no other score, and lets a list be filled.
TIE_BREAK = 1e-5
# So that any product that has the query outranks one that is only related to it.
QUERY_WEIGHT = 4
HOME_WEIGHT = 0.35


@dataclass(frozen=True)
class History:
    """A shopper's products as rows, the newest first."""

    rows: Ints
    seconds: Floats
    strengths: Floats

    def select(self, chosen: Flags) -> "History":
        return History(self.rows[chosen], self.seconds[chosen], self.strengths[chosen])


@dataclass(frozen=True)
class Taste:
    """A vector of tags."""

    tags: Ints
    weights: Floats
    space: Space

    @cached_property
    def spread(self) -> Floats:
        """Its dot product with every tag."""
        return self.space.spread(self.tags, self.weights)


@dataclass(frozen=True)
class Scores:
    taste: Taste
    total: Floats
    network: Floats


@dataclass(frozen=True)
class HistoryScores(Scores):
    """With what each product of the history gave: its tags, and in a blend its companions."""

    lent: Gathered
    together: Floats | None = None
    companions: Gathered | None = None
    # The scores of BLEND_PARTS.
    parts: Sequence[Floats] = ()


class Ranker:
    def __init__(
        self, index: Index, network: Network, pair_answers: Iterable[tuple[int, int, bool]] = ()
    ) -> None:
        self.index, self.network = index.under(network.kernel), network
        # For a row, the rows that curators called similar to it, or not.
        self.judged: dict[int, dict[int, bool]] = {}
        answers = np.array(list(pair_answers), np.int64).reshape(-1, 3)
        rows = [index.rows.of_offers(offers).tolist() for offers in answers.T[:2]]
        for one, other, similar in zip(*rows, answers[:, 2].astype(bool).tolist(), strict=True):
            if ABSENT not in (one, other) and one != other:
                self.judged.setdefault(one, {})[other] = similar
                self.judged.setdefault(other, {})[one] = similar
        self._likeness = Likeness(self.index, self.judged)

    @cached_property
    def by_tag(self) -> csr_array:
        return csr_array(self.index.products.rows.T)

    @cached_property
    def popular(self) -> Floats:
        """Above 0 for every product. Without shoppers, what more sellers offer leads."""
        offers = np.bincount(self.index.rows.rows, minlength=len(self.index.rows))
        return (self.index.popularity + 1e-4 * offers / (offers + 1)).astype(np.float32)

    @cached_property
    def is_new(self) -> Floats:
        return (self.index.popularity == 0).astype(np.float32)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.index.vocabulary, self.network.new_names)

    @cached_property
    def habits(self) -> Habits:
        return self.index.habits.padded(*self.index.products.rows.shape)

    def taste(self, tags: Ints, weights: Floats, *, is_asked_for: bool = False) -> Taste:
        live = (self.network.heads[tags] != BANNED) & (
            is_asked_for | ~self.network.is_dropped[tags]
        )
        return Taste(tags[live], weights[live], self.index.products)

    def _lent(self, history: History) -> Gathered:
        recent = slice(RECENT_PRODUCTS)
        now = history.seconds.max(initial=self.index.newest_event)
        ranks = np.arange(len(history.rows[recent]))
        interests = interest(history.seconds[recent], ranks, history.strengths[recent], now)
        return lent_tags(self.index.products, history.rows[recent], interests)

    def taste_of_history(self, history: History) -> Taste:
        return self.taste(*profile(self.index.products, self._lent(history)))

    def taste_of_product(self, row: int) -> Taste:
        return self.taste(*self._likeness.tags_of(row))

    def taste_of_text(self, *texts: str) -> Taste:
        return self.taste(*tags_named(self.network, texts), is_asked_for=True)

    def for_history(self, history: History, *, blend: bool) -> HistoryScores:
        lent = self._lent(history)
        taste = self.taste(*profile(self.index.products, lent))
        if not blend:
            network = _scaled(self.index.products.cosines(taste.spread), history.rows)
            total = network + TIE_BREAK * self.popular
            total[history.rows] = 0
            return HistoryScores(taste, total, network, lent)
        network = _scaled(self.index.products.cosines(self._widened(taste)), history.rows)
        recent = history.rows[:RECENT_PRODUCTS]
        weights = history.strengths[:RECENT_PRODUCTS] / np.arange(1, len(recent) + 1)
        companions = gather(self.index.companions, recent, weights)
        together = _scaled(companions.sums(len(network)), history.rows)
        nearest = best(together, FURTHER_FROM)
        further = weighted_sum(self.index.companions, nearest, together[nearest])
        new = network * self.is_new
        borrowed = _scaled(self.habits.lookalikes @ together, history.rows) * new.max(initial=0)
        parts = (
            network - new,
            (new + BORROWED_WEIGHT * borrowed) * self.habits.promise,
            together,
            _scaled(further, history.rows),
            self.popular,
        )
        total = np.zeros_like(network)
        for weight, part in zip(self.index.blend.tolist(), parts, strict=True):
            total += weight * part
        total[history.rows] = 0
        return HistoryScores(taste, total, network, lent, together, companions, parts)

    def _widened(self, taste: Taste) -> Floats:
        """Its spread, with more on the tags that shoppers keep to, and on related ones."""
        weights, heads = taste.weights * self.habits.loyalty[taste.tags], self.network.heads
        reached = weighted_sum(self.index.products.kernel, taste.tags, weights)
        own = np.zeros(len(heads) + 1, np.float32)
        np.add.at(own, heads[taste.tags], weights)
        return np.asarray(REACH * reached - (REACH - 1) * own[heads])

    def for_product(
        self, cosines: Floats, own: Sequence[int], *, among: Ints | None, is_misfiled: bool = False
    ) -> Floats:
        """From a product's cosines to all rows, or to those `among`, which are in order and
        include its own and the judged ones. What curators confirmed comes first, and products of
        other kinds get 0.
        """
        rows, filed = slice(None) if among is None else among, self.index.rows.categories
        total = cosines * (1 + TIE_BREAK * self.popular[rows])
        if len(total):
            # One that is newer than the build is of its nearest's kind.
            kind = int(filed[own[0]] if own else filed[rows][total.argmax()])
            total *= cosines >= self._likeness.bars(kind, filed[rows], is_misfiled=is_misfiled)
        for row, similar in (self.judged_with(own) | dict.fromkeys(own, False)).items():
            place = row if among is None else np.searchsorted(among, row)
            total[place] = total[place] + 1 if similar else 0
        return total

    def for_query(self, taste: Taste) -> Scores:
        """The share of the query that a product has, and then its cosine, which widens it."""
        network = self.index.products.cosines(taste.spread)
        total = network * (1 + TIE_BREAK * self.popular)
        shares = (taste.weights / taste.weights.sum(initial=1e-9)).tolist()
        for tag, share in zip(taste.tags.tolist(), shares, strict=True):
            has = np.zeros(len(total), np.float32)
            for each in (tag, *self.network.synonyms(tag).tolist()):
                rows, weights = entries(self.by_tag, each)
                # A lone tag weighs little only because it relates its product to no other.
                lone = len(rows) == 1
                emphasis = 1 if lone else (weights / self.index.vocabulary.rarity[each]).clip(max=1)
                has[rows] = np.maximum(has[rows], (1 + emphasis) / 2 * self._at_home(rows))
            total += QUERY_WEIGHT * share * has
        return Scores(taste, total, network)

    def _at_home(self, rows: Ints) -> Floats:
        """Near 1 where a whole category has the tag: a laptop is one, and its battery is not."""
        kinds, sizes = self._kinds
        shares = np.bincount(kinds[rows], minlength=len(sizes)) / (sizes + 2)
        return np.asarray(1 - HOME_WEIGHT * (1 - shares[kinds[rows]]))

    @cached_property
    def _kinds(self) -> tuple[Ints, Ints]:
        _, kinds, sizes = np.unique(
            self.index.rows.categories, return_inverse=True, return_counts=True
        )
        return kinds, sizes

    def judged_with(self, rows: Sequence[int]) -> dict[int, bool]:
        return {other: said for row in rows for other, said in self.judged.get(row, {}).items()}

    def products_with(self, tag: int) -> Ints:
        """The rows that have the tag or one that means the same."""
        same = [tag, *self.network.synonyms(tag).tolist()]
        return np.unique(np.concatenate([entries(self.by_tag, each)[0] for each in same]))


def keep_places(ranked: Sequence[T], new: Sequence[T], limit: int) -> list[T]:
    """The ranking, with a new product in every tenth place unless enough have come already."""
    chosen: dict[T, None] = {}
    newcomers, placed = set(new), 0
    best, best_new = ((each for each in source if each not in chosen) for source in (ranked, new))
    while len(chosen) < limit:
        owed = placed < (len(chosen) + 1) // PLACES_PER_NEW_PRODUCT
        following = next(chain(best_new, best) if owed else best, None)
        if following is None:
            break
        chosen[following] = None
        placed += following in newcomers
    return list(chosen)


def _scaled(scores: Floats, left_out: Ints) -> Floats:
    scores[left_out] = 0
    scores /= scores.max(initial=1e-12)
    return scores
