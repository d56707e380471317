"""The second look: pairs that compare whole groups, which no single offer's candidate
list is long enough for.
"""

from itertools import product

import numpy as np

from common.arrays import Floats, Ints
from matcher.core.clustering.linkage import EVEN_ODDS, FAIR_SAMPLE, plan_groups
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.graph import Graph, Knowledge, distinct_keys, members_of, pair_keys, split_keys

WORTH_COMPARING = 0.4
PARTNERS_IN_LARGE_GROUP = 2


def likely_groups(
    graph: Graph, probabilities: Floats, known: Knowledge, priors: SellerPriors
) -> Ints:
    """The grouping at even odds, whatever the policy."""
    thresholds = np.full(len(graph.sellers), EVEN_ODDS)
    return plan_groups(
        graph,
        probabilities,
        known=known,
        thresholds=thresholds,
        cannot_link=known.unlinked,
        relisting=priors.relisting_of(graph.sellers),
    )


def mean_between(graph: Graph, scores: Floats, groups: Ints) -> tuple[Ints, Ints, Floats]:
    """The keys of the linked pairs of groups, which of them each pair belongs to, and
    their mean scores.
    """
    links = pair_keys(groups[graph.left], groups[graph.right])
    keys, key_of = np.unique(links, return_inverse=True)
    return keys, key_of, np.bincount(key_of, scores) / np.bincount(key_of)


def missing_pairs(graph: Graph, probabilities: Floats, groups: Ints) -> Ints:
    """Keys of uncompared pairs within each group and between groups that look alike:
    all, or an even sample.
    """
    keys, key_of, means = mean_between(graph, probabilities, groups)
    counts = np.bincount(key_of, minlength=len(keys))
    alike = means >= WORTH_COMPARING
    members = members_of(groups, among=np.concatenate(split_keys(keys[alike])))
    batches = []
    for one, other, count in zip(
        *(side.tolist() for side in split_keys(keys[alike])), counts[alike], strict=True
    ):
        a, b = members[one], members[other]
        if count >= (len(a) * (len(a) - 1) // 2 if one == other else len(a) * len(b)):
            continue
        wanted = max(FAIR_SAMPLE, PARTNERS_IN_LARGE_GROUP * max(len(a), len(b)))
        if len(a) * len(b) <= 4 * FAIR_SAMPLE:
            left, right = np.array(list(product(a, b))).T
        else:
            # Seeded by the sizes alone, so that an unchanged group asks for the
            # same pairs, and so for no new ones.
            drawn = np.random.default_rng([len(a), len(b)]).choice(
                len(a) * len(b), wanted, replace=False
            )
            left, right = np.array(a)[drawn // len(b)], np.array(b)[drawn % len(b)]
        batches.append((left, right))
    return np.setdiff1d(distinct_keys(batches), graph.keys, assume_unique=True)
