"""What added most to a product's score."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Floats
from recall.core.scoring.ranking import HistoryScores, Ranker, Taste
from recall.core.sparse import Ints, gather

# Of the best product's score. Below it, a product is in the list for its popularity.
NEGLIGIBLE = 0.02


class Kind(StrEnum):
    SAME_TAG = "same_tag"
    RELATED_TAG = "related_tag"
    TOGETHER = "chosen_together"
    CONFIRMED = "confirmed"
    POPULAR = "popular"
    NEW = "new"


class Reason(NamedTuple):
    kind: Kind
    # The tag on the asking side, and the result's.
    source_tag: int | None = None
    tag: int | None = None
    # The place in the history of the product that led here.
    source: int | None = None


def by_tags(ranker: Ranker, taste: Taste, vectors: csr_array, rows: Sequence[int]) -> list[Reason]:
    """For each row, its tag that the taste reaches most, and the tag that reaches it."""
    own = _strongest(vectors, np.array(rows, int), taste.spread)
    own_weights = np.zeros(len(taste.spread), np.float32)
    own_weights[taste.tags] = taste.weights
    sources = np.full(len(own), -1)
    sources[own >= 0] = _strongest(ranker.network.kernel, own[own >= 0], own_weights)
    heads = ranker.network.heads
    return [
        Reason(Kind.SAME_TAG if heads[source] == heads[tag] else Kind.RELATED_TAG, source, tag)
        if source >= 0
        else Reason(Kind.POPULAR)
        for source, tag in zip(sources.tolist(), own.tolist(), strict=True)
    ]


def for_history(ranker: Ranker, scores: HistoryScores, rows: Sequence[int]) -> list[Reason]:
    reasons = by_tags(ranker, scores.taste, ranker.index.products.rows, rows)
    for place, row in enumerate(rows):
        reason, network = reasons[place], scores.network[row]
        together = 0 if scores.together is None else scores.together[row]
        if scores.companions and together > max(network, NEGLIGIBLE):
            reasons[place] = Reason(Kind.TOGETHER, source=scores.companions.main_owner(row))
        elif reason.source_tag is not None and (network > NEGLIGIBLE or ranker.is_new[row]):
            reasons[place] = reason._replace(source=scores.lent.main_owner(reason.source_tag))
        else:
            reasons[place] = Reason(Kind.NEW if ranker.is_new[row] else Kind.POPULAR)
    return reasons


def _strongest(rows: csr_array, wanted: Ints, weights: Floats) -> Ints:
    """Each wanted row's column with the largest weighted value; -1 where none is positive."""
    owners, columns, values = gather(rows, wanted, np.ones(len(wanted), np.float32))
    values = values * weights[columns]
    order = np.flatnonzero(values > 0)
    order = order[np.argsort(values[order], kind="stable")]
    found = np.full(len(wanted), -1)
    # Of several values for one place, the last is kept.
    found[owners[order]] = columns[order]
    return found
