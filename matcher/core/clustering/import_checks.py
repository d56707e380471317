"""Where the scores contradict imported products: one holds different products, or two are one."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from common.arrays import Flags, Floats, Ints
from matcher.core.asking import Questions, choose_pairs
from matcher.core.clustering.linkage import plan_groups
from matcher.core.graph import Graph, Knowledge, components, distinct_keys, members_of, split_keys

# The marketplace's word is evidence too, so the model must be this sure of the opposite.
DISPUTED_FROM = 0.8
# Offers of one product often look unlike, and two products seldom alike, so a double takes less.
DOUBLE_FROM = 0.5
# Each offer is compared with this many that follow it, which covers a product of 11 in full.
PARTNERS_INSIDE = 5
JUST_BELOW = 0.999


@dataclass(frozen=True)
class Check:
    pair: int  # the position of the pair that stands for it
    score: float  # how likely its two sides are one product
    priority: float
    # For a product that seems mixed: its offers on the side of the pair's left, and of its right.
    sides: tuple[list[int], list[int]] | None = None
    reason: str = ""  # the queue's name for it


def _priority(mistaken: float) -> float:
    """Above 1, and so before any ordinary question, where a mistake is all but certain."""
    return float(2 * expit(logit(mistaken) - 2 * logit(DISPUTED_FROM)))


def mixed_first(
    graph: Graph, products: Ints, *, mixed: list[Check], doubles: list[Check]
) -> list[Check]:
    """A product is sorted out before it is merged, or its strangers would be merged too."""
    ceilings = {products[graph.left[check.pair]]: JUST_BELOW * check.priority for check in mixed}

    def lowered(check: Check) -> Check:
        two = products[graph.left[check.pair]], products[graph.right[check.pair]]
        return replace(check, priority=min(check.priority, *(ceilings.get(p, np.inf) for p in two)))

    return [*mixed, *map(lowered, doubles)]


def with_checks_first(questions: Questions, checks: list[Check]) -> Questions:
    return Questions(
        np.r_[[check.pair for check in checks], questions.pairs].astype(np.int64),
        np.r_[[check.score for check in checks], questions.scores],
        np.r_[[check.priority for check in checks], questions.priorities],
    )


def pairs_inside(offers: Ints, imported: Ints) -> Ints:
    """The keys that it takes to check these products. Strangers are nobody's candidates."""
    order = np.lexsort((offers, imported))
    _, starts, sizes = np.unique(imported[order], return_index=True, return_counts=True)
    starts, sizes, offers = np.repeat(starts, sizes), np.repeat(sizes, sizes), offers[order]
    places, steps = np.arange(len(offers)) - starts, np.arange(1, PARTNERS_INSIDE + 1)
    ahead = (starts + (places + steps[:, None]) % sizes).astype(np.int64)
    return distinct_keys((offers, partners) for partners in offers[ahead])


def find_doubles(
    graph: Graph, scores: Floats, products: Ints, *, floors: Floats, askable: Flags
) -> list[Check]:
    """One check for each two products that seem to be one."""
    found = choose_pairs(
        products[graph.left], products[graph.right], scores, floors=floors, askable=askable
    )
    scored = zip(*(each.tolist() for each in found), strict=True)
    return [Check(pair, score, _priority(score)) for pair, score in scored]


def find_mixed(
    graph: Graph,
    scores: Floats,
    products: Ints,
    *,
    floors: Floats,
    askable: Flags,
    tied: Ints,
    alike_from: Floats | float = 1 - DISPUTED_FROM,
) -> list[Check]:
    """For each product that seems to hold different products, the part that fits the rest least.

    The `tied` pairs are known to be one product, and never lie across the two sides. Nor do
    offers that group at `alike_from`, which may be given per offer.
    """
    product_of = products[graph.left]
    inside = askable & (product_of == products[graph.right])
    doubted = product_of[inside & (1 - scores >= floors)]
    pairs = np.flatnonzero(inside & np.isin(product_of, doubted))
    if not len(pairs):
        return []
    parts = _parts(graph, scores, pairs, tied, np.broadcast_to(alike_from, len(products)))
    checks = (
        _weakest_cut(graph, scores, pairs[own], parts)
        for own in members_of(product_of[pairs]).values()
    )
    return [check for check in checks if check and 1 - check.score >= floors[check.pair]]


def _parts(graph: Graph, scores: Floats, pairs: Ints, tied: Ints, thresholds: Floats) -> Ints:
    """Each offer's group by these pairs alone, joining whatever is not clearly different."""
    offers, ends = np.unique(np.r_[graph.left[pairs], graph.right[pairs]], return_inverse=True)
    left, right = ends.reshape(2, -1)
    count = len(offers)
    groups = plan_groups(
        Graph(np.arange(count), left << 32 | right),
        scores[pairs],
        known=Knowledge(np.zeros(count, np.int64)),
        thresholds=thresholds[offers],
        relisting=np.ones(count),
    )
    one, other = split_keys(tied)
    return components(len(graph.sellers), np.r_[offers, one], np.r_[offers[groups], other])


def _weakest_cut(graph: Graph, scores: Floats, pairs: Ints, parts: Ints) -> Check | None:
    """`pairs` are those inside one product."""
    offers = np.union1d(graph.left[pairs], graph.right[pairs])
    across = pairs[parts[graph.left[pairs]] != parts[graph.right[pairs]]]
    if not len(across):
        return None
    names, ends = np.unique(
        parts[np.r_[graph.left[across], graph.right[across]]], return_inverse=True
    )
    means = np.bincount(ends, np.tile(scores[across], 2)) / np.bincount(ends)
    weakest = means.argmin()
    cut = across[(ends.reshape(2, -1) == weakest).any(axis=0)]
    typical = int(cut[np.abs(scores[cut] - means[weakest]).argmin()])
    apart = parts[offers] == names[weakest]
    on_left = apart == (parts[graph.left[typical]] == names[weakest])
    sides = offers[on_left].tolist(), offers[~on_left].tolist()
    return Check(typical, float(means[weakest]), _priority(1 - means[weakest]), sides)
