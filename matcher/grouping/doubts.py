"""The questions about automatic merges that stand, though the model would not make them now."""

from dataclasses import replace

import numpy as np

from common.arrays import Flags, Ints
from matcher import names
from matcher.core.automation.thresholds import LOWEST_THRESHOLD
from matcher.core.clustering.import_checks import Check, find_mixed
from matcher.core.clustering.partitions import links_within, without
from matcher.core.graph import Graph, pair_keys, split_keys
from matcher.grouping.imported_groups import VARIANTS_AT_MOST, confirmed_pairs
from matcher.grouping.rules import AppliedRules
from matcher.store.offers import Offers

# What is left of the score of a pair that `merge_at=auto` leaves to curators: enough to ask.
UNPROVEN_SHARE = 0.75


def plan_doubts(
    offers: Offers, graph: Graph, applied: AppliedRules, *, visible: Flags, waiting: Ints
) -> list[Check]:
    """One check for each product whose least fitting part scores below its threshold, and has
    a real chance of not belonging.

    `waiting` are the keys, by position, of the pairs that are asked about anyway.
    """
    products, imported = offers.products, offers.imported > 0
    one, other = split_keys(waiting)
    asked = products[one][products[one] == products[other]]
    askable = visible & ~np.isin(products[graph.left], asked)
    askable &= products[graph.left] == products[graph.right]
    askable &= ~(imported[graph.left] & imported[graph.right])

    barred = (applied.merge_scores == 0) & (applied.scores > 0)
    share = np.where(applied.vetoed, VARIANTS_AT_MOST, UNPROVEN_SHARE)
    scores = applied.scores * np.where(barred, share, 1)
    bars = np.minimum(applied.pair_thresholds, LOWEST_THRESHOLD)
    floors = np.maximum(applied.review_floors, np.nextafter(1 - bars, 1))
    doubted = np.isin(products, products[graph.left[askable & (1 - scores >= floors)]])
    if not doubted.any():
        return []
    by_import = pair_keys(*links_within(without(products, ~(imported & doubted))).T)
    tied = np.r_[confirmed_pairs(offers, doubted), by_import]
    checks = find_mixed(
        graph,
        scores,
        products,
        floors=floors,
        askable=askable,
        tied=tied,
        alike_from=np.minimum(applied.thresholds, LOWEST_THRESHOLD),
    )
    # Shoppers see a wrong merge, so one that is more likely than not precedes ordinary questions.
    return [replace(each, priority=2 * (1 - each.score), reason=names.DOUBTED) for each in checks]
