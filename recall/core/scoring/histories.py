"""Shoppers' histories, and what they say of products."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Floats
from recall.core.sparse import Ints, entries, keep_largest, matrix, row_of_each

DAY = 86_400
# Products further apart in a history say little about each other.
WINDOW = 20
SHRINK = 10
COMPANIONS = 200
# The most that one history adds to a pair, with room for rounding.
ONE_SHOPPER = 1.01
# What came before a product says less about what comes next than what came after it.
BACKWARD_WEIGHT = 0.5
POPULARITY_HALF_LIFE = 365 * DAY
# What shoppers buy says more about them than what they look at.
STRENGTHS = {"view": 1.0, "click": 1.0, "cart": 1.5, "purchase": 2.0}


@dataclass(frozen=True)
class Histories:
    """One entry for each product that a shopper met: by shopper, and each one's newest first."""

    shoppers: Ints
    products: Ints
    seconds: Floats
    # How much the strongest event says: a purchase more than a view.
    strengths: Floats

    @classmethod
    def of_events(
        cls, shoppers: Ints, products: Ints, seconds: Floats, strengths: Floats
    ) -> "Histories":
        """From events in the order of their arrival, which settles equal times."""
        order = np.lexsort((-np.arange(len(shoppers)), -seconds, shoppers))
        pairs = shoppers[order].astype(np.int64) << 32 | products[order]
        _, latest, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
        strongest = np.zeros(len(latest), np.float32)
        np.maximum.at(strongest, pair_of, strengths[order])
        by_place = np.argsort(latest)
        kept = order[latest[by_place]]
        return cls(shoppers[kept], products[kept], seconds[kept], strongest[by_place])

    @property
    def ranks(self) -> Ints:
        """0 for each shopper's newest product."""
        return np.arange(len(self.shoppers)) - np.searchsorted(self.shoppers, self.shoppers)


def time_decay(seconds: Floats, now: float) -> Floats:
    """The published weight of an event: 1 / (1 + log(1 + its age in days))."""
    return 1 / (1 + np.log1p(np.maximum(now - seconds, 0) / DAY))


def interest(seconds: Floats, ranks: Ints, strengths: Floats, now: float) -> Floats:
    """What a product of a history adds to the profile: the geometric mean of two decays.

    Age alone cannot tell apart the events of one day, and rank alone ignores a year's absence.
    """
    return strengths * np.sqrt(time_decay(seconds, now) / (1 + ranks) ** 0.8)


def sequels(histories: Histories, products: int) -> csr_array:
    """How often the column's product followed the row's in a history; the sooner, the more."""
    total = csr_array((products, products), dtype=np.float32)
    for gap in range(1, WINDOW + 1):
        later = np.flatnonzero(histories.shoppers[gap:] == histories.shoppers[:-gap])
        rows, columns = histories.products[later + gap], histories.products[later]
        total += matrix(np.full(len(later), gap**-0.5), rows, columns, total.shape)
    return total


def companions(followed: csr_array, histories: Histories) -> csr_array:
    """For each product, those that its shoppers also chose, by a shrunk cosine."""
    shoppers = np.sqrt(np.bincount(histories.products, minlength=followed.shape[0]))
    both = csr_array(followed + BACKWARD_WEIGHT * followed.T)
    both.data /= shoppers[row_of_each(both)] * shoppers[both.indices] + SHRINK
    return keep_largest(both, COMPANIONS)


def often_together(companions: csr_array, shoppers: Ints, row: int) -> tuple[Ints, Floats]:
    """Those of its companions that no single shopper's history could have made so."""
    others, scores = entries(companions, row)
    is_often = scores * (np.sqrt(shoppers[row] * shoppers[others]) + SHRINK) > ONE_SHOPPER
    return others[is_often], scores[is_often]


def popularity(histories: Histories, products: int, now: float) -> Floats:
    """From 0 to 1, by the logarithm of recent shoppers. Only a product without any has 0."""
    recent = np.maximum(0.5 ** ((now - histories.seconds) / POPULARITY_HALF_LIFE), 1e-3)
    logs = np.log1p(np.bincount(histories.products, recent, products))
    return (logs / logs.max(initial=1e-9)).astype(np.float32)
