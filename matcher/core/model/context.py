"""What the rest of the catalog says about a pair: rivals for its place, friends in common."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from common.arrays import Floats, Ints
from engines.encoders.core.bags import order_within, row_sums
from matcher.core.clustering.seller_priors import (
    SellerPriors,
    estimate_overlaps,
    estimate_relisting,
    listed_twice,
)
from matcher.core.features.wording import sides
from matcher.core.graph import Graph, Knowledge, pair_keys, split_keys
from matcher.core.offer import Features

RIVALS = 4
ROUNDS = 5
KNOWN_LOG_ODDS = 10
LARGEST_MARGIN = 8
# Log odds. An offer's exact copy must not make all its other matches look second best.
CERTAIN_ENOUGH = 5
PAIRS_AT_ONCE = 100_000
RIVALS_AT_ONCE = 500_000
# These are log odds already, and count in full until answers say otherwise.
ADDITIVE = ("rivalry", "overlap", "relisting")
CONTEXT = (
    *ADDITIVE,
    "margin_low",
    "margin_high",
    "support",
    "discord",
    "agreement",
    "through",
    "crowd_low",
    "crowd_high",
    "best_low",
    "best_high",
    "labelled_low",
    "labelled_high",
    "implied_same",
    "implied_different",
    "group_mean",
    "group_best",
    "group_listed_twice",
    "group_lead",
    "group_leads",
    "group_compared",
    "group_size",
    "group_known",
)
# What the context is worth before any labels.
PRIOR_WEIGHTS = dict.fromkeys(ADDITIVE, 1.0) | {"margin_high": 2, "agreement": 1}
_OF_GROUPS = [name for name in CONTEXT if name.startswith("group_")]


def with_labels(evidence: Floats, labels: Floats) -> Floats:
    return np.where(np.isnan(labels), evidence, (2 * labels - 1) * KNOWN_LOG_ODDS)


def additive_context(
    graph: Graph, evidence: Floats, labels: Floats, priors: SellerPriors
) -> Features:
    """Known labels shape the context of other pairs; a pair's own label is not part of its own."""
    sellers, others = graph.sellers[graph.left], graph.sellers[graph.right]
    relisting = np.where(graph.same_seller, 2 * np.log(priors.relisting_of(sellers)), 0)
    # Where two sellers' ranges nearly coincide, the best candidate is a match
    # more often than its words suggest.
    overlap = sum(
        -np.log(1 - priors.overlap_of(seller, other)) * priors.exclusiveness_of(other)
        for seller, other in ((sellers, others), (others, sellers))
    )
    believed = with_labels(evidence + relisting + overlap, labels)
    return {
        "rivalry": _rivalry(graph, believed, priors),
        "overlap": np.asarray(overlap),
        "relisting": relisting,
    }


def contextual_logits(
    graph: Graph, evidence: Floats, labels: Floats, priors: SellerPriors
) -> Floats:
    return np.asarray(evidence + sum(additive_context(graph, evidence, labels, priors).values()))


def estimate_seller_priors(graph: Graph, evidence: Floats, labels: Floats) -> SellerPriors:
    priors = estimate_relisting(graph, with_labels(evidence, labels))
    for _ in range(2):
        logits = with_labels(contextual_logits(graph, evidence, labels, priors), labels)
        priors = estimate_overlaps(graph, expit(logits), priors)
    return priors


def describe_context(
    graph: Graph, evidence: Floats, known: Knowledge, priors: SellerPriors
) -> Features:
    labels = known.labels(graph.left, graph.right)
    context = additive_context(graph, evidence, labels, priors)
    own = evidence + sum(context.values())
    believed = with_labels(own, labels)
    implied = np.where(known.decided(graph.keys), np.nan, labels)
    return {
        **context,
        **_margins(graph, own, believed),
        **_triangles(graph, expit(believed)),
        **_ends(graph, "labelled", np.where(np.isnan(labels), 0, 1.0)),
        **_ends(graph, "crowd", expit(believed)),
        **_known_groups(graph, evidence, labels, known.groups, priors),
        "implied_same": (implied == 1).astype(float),
        "implied_different": (implied == 0).astype(float),
    }


def _known_groups(
    graph: Graph, evidence: Floats, labels: Floats, groups: Ints, priors: SellerPriors
) -> Features:
    """An offer that is known to be in a product stands for all of it: the evidence
    about the two products.
    """
    if groups.max(initial=-1) + 1 == len(groups):
        return {name: np.zeros(len(evidence), np.float32) for name in _OF_GROUPS}
    keys, link_of = np.unique(
        pair_keys(groups[graph.left], groups[graph.right]), return_inverse=True
    )
    one, other = split_keys(keys)
    sizes, counts = np.bincount(groups), np.bincount(link_of, minlength=len(keys))
    bounded = evidence.clip(-LARGEST_MARGIN, LARGEST_MARGIN)
    mean = np.bincount(link_of, bounded, len(keys)) / counts
    best = np.full(len(keys), -np.inf)
    np.maximum.at(best, link_of, bounded)
    twice = listed_twice(graph, groups, keys, priors).clip(min=-LARGEST_MARGIN)
    is_open = np.bincount(link_of, np.isnan(labels), len(keys)) > 0
    strength = np.where(is_open, (mean + best) / 2 + twice, -2 * LARGEST_MARGIN)
    # The smaller of the two is the one that is looking for a product to join.
    lead = np.choose(sizes[one] > sizes[other], _leads(one, other, strength, strength))[link_of]
    features = {
        "group_mean": (mean[link_of] - bounded) / 4,
        "group_best": (best[link_of] - bounded) / 4,
        "group_listed_twice": twice[link_of] / 4,
        "group_lead": lead,
        "group_leads": lead > 0,
        "group_compared": (counts / (sizes[one] * sizes[other]))[link_of] - 1,
        "group_size": np.log(sizes[one] * sizes[other])[link_of],
        "group_known": np.ones(len(link_of)),
    }
    applies = (is_open & (sizes[one] * sizes[other] > 1))[link_of]
    return {name: np.where(applies, values, 0) for name, values in features.items()}


def _rivalry(graph: Graph, logits: Floats, priors: SellerPriors) -> Floats:
    """The log odds that a pair loses because each offer has other candidates from the
    other's seller.

    This is belief propagation for a one-to-one matching: a rival counts as far as it is
    not taken elsewhere.
    """
    # Rivals are pairs between the same two sellers, so the rest need not be in memory with them.
    pieces = 1 + len(logits) // RIVALS_AT_ONCE
    piece = (graph.sellers[graph.left] + graph.sellers[graph.right]) % pieces
    probabilities, lost = np.r_[expit(logits), 0], np.zeros(len(logits))
    for number in range(pieces):
        pairs = np.flatnonzero(piece == number)
        lost[pairs] = _lost_to_rivals(graph, pairs, logits[pairs], probabilities, priors)
    return lost


def _lost_to_rivals(
    graph: Graph, pairs: Ints, logits: Floats, probabilities: Floats, priors: SellerPriors
) -> Floats:
    count, left, right = len(pairs), graph.left[pairs], graph.right[pairs]
    offers, partners = np.r_[left, right], np.r_[right, left]
    both_ways = np.tile(logits, 2)
    edges, rivals = _best_others(offers << 32 | graph.sellers[partners], both_ways, RIVALS)
    # The partner's own twin is no rival, and nor is much from a seller
    # who lists everything several times.
    twins = probabilities[graph.find(partners[edges], partners[rivals])]
    exclusive = priors.exclusiveness_of(graph.sellers)[partners[edges]]
    strength = np.exp(both_ways[rivals].clip(max=30)) * (1 - twins) * exclusive
    reverse = (rivals + count) % max(2 * count, 1)
    free = np.ones(2 * count)
    for done in range(ROUNDS):
        update = 1 / (1 + np.bincount(edges, strength * free[reverse], 2 * count))
        free = np.sqrt(free * update) if done else update
    return np.asarray(np.log(free[:count] * free[count:]))


def _best_others(groups: Ints, scores: Floats, most: int) -> tuple[Ints, Ints]:
    """Each entry beside the best few other entries of its group."""
    order = np.argsort(groups)
    repeats = np.diff(groups[order]) == 0
    crowded = np.zeros(len(groups), bool)
    crowded[order[1:][repeats]] = crowded[order[:-1][repeats]] = True
    order = np.flatnonzero(crowded)
    order = order[order_within(groups[order], scores[order])]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    first, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    entries, others = [], []
    for place in range(most):
        beside = np.flatnonzero((size > place) & (first + place != np.arange(len(order))))
        entries.append(order[beside])
        others.append(order[first[beside] + place])
    return np.concatenate(entries), np.concatenate(others)


def _leads(left: Ints, right: Ints, own: Floats, others: Floats) -> Floats:
    """From -1 to 1, a row for each end: how far a link is ahead of that end's best other link."""
    count, others = max(left.max(initial=0), right.max(initial=0)) + 1, others.astype(float)
    best, second = np.full((2, count), -np.inf)
    for end in left, right:
        np.maximum.at(best, end, others)
    leaders = np.zeros(count, int)
    for end in left, right:
        leading = others == best[end]
        leaders += np.bincount(end[leading], minlength=count)
        np.maximum.at(second, end[~leading], others[~leading])
    second = np.where(leaders > 1, best, second)
    rivals = [np.where(others == best[end], second[end], best[end]) for end in (left, right)]
    return ((own - np.array(rivals)) / LARGEST_MARGIN).clip(-1, 1)


def _margins(graph: Graph, own: Floats, believed: Floats) -> Features:
    """The pair's lead over each offer's best other candidate, from any seller."""
    own, believed = own.clip(max=CERTAIN_ENOUGH), believed.clip(max=CERTAIN_ENOUGH)
    margins = _leads(graph.left, graph.right, own, believed)
    best = own.clip(min=-LARGEST_MARGIN) / LARGEST_MARGIN - margins
    return sides("margin", *margins) | sides("best", *best)


def _ends(graph: Graph, name: str, values: Floats) -> Features:
    """The sum over each offer's other pairs."""
    sums = np.bincount(np.r_[graph.left, graph.right], np.tile(values, 2), len(graph.sellers))
    return sides(
        name, *(np.log1p((sums[end] - values).clip(min=0)) for end in (graph.left, graph.right))
    )


def _triangles(graph: Graph, probabilities: Floats) -> Features:
    """Third offers that match both, and third offers that match one but were found
    unlike the other. `through` is how well each offer fits the other's likely product.
    """
    count = len(graph.sellers)
    ends = np.r_[graph.left, graph.right], np.r_[graph.right, graph.left]
    likely = sparse.csr_matrix(
        (np.tile(np.where(probabilities > 0.05, probabilities, 0), 2), ends), (count, count)
    )
    likely.eliminate_zeros()
    # One product of rows serves twice: the real part is the log odds, and the other marks the pair.
    compared = logit(probabilities.clip(1e-3, 1 - 1e-3)) / 4 + 1j
    marked = sparse.csr_matrix((np.tile(compared, 2), ends), (count, count))
    support, against, through = np.zeros((3, len(probabilities)))
    for start in range(0, len(graph.in_focus), PAIRS_AT_ONCE):
        span = graph.in_focus[start : start + PAIRS_AT_ONCE]
        left, right = graph.left[span], graph.right[span]
        one, other = likely[left], likely[right]
        seen = row_sums(one.multiply(marked[right])) + row_sums(other.multiply(marked[left]))
        through[span], support[span] = seen.real, row_sums(one.multiply(other))
        against[span] = (seen.imag - 2 * support[span]).clip(min=0)
    return {
        "support": np.log1p(support),
        "discord": np.log1p(against),
        "through": through / (2 * support + against + 1),
        "agreement": (2 * support - against) / (2 * support + against + 1),
    }
