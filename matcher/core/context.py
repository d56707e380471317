"""What the rest of the catalog says about a pair: rivals for the same place, and friends in common."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from matcher.core.graph import Graph
from matcher.core.habits import Habits, estimate_overlaps, estimate_relisting
from matcher.core.listing import Features, Floats, Ints
from matcher.core.terms import ranks_within, row_dots

RIVALS = 4
ROUNDS = 5
KNOWN_LOG_ODDS = 10
LARGEST_MARGIN = 8
PAIRS_AT_ONCE = 100_000
# These are log odds already, and count in full until answers say otherwise.
ADDITIVE = ("rivalry", "overlap", "relisting")


def with_labels(evidence: Floats, labels: Floats) -> Floats:
    return np.where(np.isnan(labels), evidence, (2 * labels - 1) * KNOWN_LOG_ODDS)


def with_known_probabilities(probabilities: Floats, labels: Floats) -> Floats:
    return np.where(np.isnan(labels), probabilities, labels)


def additive_context(graph: Graph, evidence: Floats, labels: Floats, habits: Habits) -> Features:
    """Known labels shape the context of other pairs; a pair's own label is not part of its own."""
    sellers, others = graph.sellers[graph.left], graph.sellers[graph.right]
    relisting = np.where(graph.same_seller, 2 * np.log(habits.relisting_of(sellers)), 0)
    # Where two sellers' ranges nearly coincide, the best candidate is a match
    # more often than its words suggest.
    overlap = -np.log(
        (1 - habits.overlap_of(sellers, others)) * (1 - habits.overlap_of(others, sellers))
    )
    believed = with_labels(evidence + relisting + overlap, labels)
    return {
        "rivalry": _rivalry(graph, believed, habits),
        "overlap": overlap,
        "relisting": relisting,
    }


def contextual_logits(graph: Graph, evidence: Floats, labels: Floats, habits: Habits) -> Floats:
    return np.asarray(evidence + sum(additive_context(graph, evidence, labels, habits).values()))


def estimate_habits(graph: Graph, evidence: Floats, labels: Floats) -> Habits:
    habits = estimate_relisting(graph, with_labels(evidence, labels))
    for _ in range(2):
        logits = with_labels(contextual_logits(graph, evidence, labels, habits), labels)
        habits = estimate_overlaps(graph, expit(logits), habits)
    return habits


def describe_context(graph: Graph, evidence: Floats, labels: Floats, habits: Habits) -> Features:
    context = additive_context(graph, evidence, labels, habits)
    own = evidence + sum(context.values())
    believed = with_labels(own, labels)
    return context | _margins(graph, own, believed) | _triangles(graph, expit(believed))


def _rivalry(graph: Graph, logits: Floats, habits: Habits) -> Floats:
    """The log odds that a pair loses because each offer has other candidates from the
    other's seller.

    This is belief propagation for a one-to-one matching: a rival counts as far as it is
    not taken elsewhere.
    """
    count = len(logits)
    offers, partners = np.r_[graph.left, graph.right], np.r_[graph.right, graph.left]
    both_ways = np.tile(logits, 2)
    edges, rivals = _best_others(offers << 32 | graph.sellers[partners], both_ways, RIVALS)
    # The partner's own twin is no rival, and nor is much from a seller
    # who lists everything several times.
    twins = np.r_[expit(logits), 0][graph.find(partners[edges], partners[rivals])]
    exclusive = 1 - habits.relisting_of(graph.sellers)[partners[edges]] ** 2
    strength = np.exp(both_ways[rivals].clip(max=30)) * (1 - twins) * exclusive
    reverse = (rivals + count) % max(2 * count, 1)
    free = np.ones(2 * count)
    for done in range(ROUNDS):
        update = 1 / (1 + np.bincount(edges, strength * free[reverse], 2 * count))
        free = np.sqrt(free * update) if done else update
    return np.asarray(np.log(free[:count] * free[count:]))


def _best_others(groups: Ints, scores: Floats, most: int) -> tuple[Ints, Ints]:
    """Each entry beside the best few other entries of its group."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    ranks = ranks_within(group_of, scores)
    best = np.full((len(distinct), most), -1)
    leading = np.flatnonzero(ranks < most)
    best[group_of[leading], ranks[leading]] = leading
    others = best[group_of]
    entries, places = np.nonzero((others >= 0) & (others != np.arange(len(groups))[:, None]))
    return entries, others[entries, places]


def _margins(graph: Graph, own: Floats, believed: Floats) -> Features:
    """The pair's lead over each offer's best other candidate, from any seller."""
    scores = np.tile(believed, 2)
    edges, rivals = _best_others(np.r_[graph.left, graph.right], scores, 2)
    best = np.full(len(scores), -np.inf)
    np.maximum.at(best, edges, scores[rivals])
    margins = (np.tile(own, 2) - best).clip(-LARGEST_MARGIN, LARGEST_MARGIN).reshape(
        2, -1
    ) / LARGEST_MARGIN
    return {"margin_low": margins.min(axis=0), "margin_high": margins.max(axis=0)}


def _triangles(graph: Graph, probabilities: Floats) -> Features:
    """Third offers that match both, and third offers that match one but were found
    unlike the other.
    """
    count = len(graph.sellers)
    ends = np.r_[graph.left, graph.right], np.r_[graph.right, graph.left]
    likely = sparse.csr_matrix(
        (np.tile(np.where(probabilities > 0.05, probabilities, 0), 2), ends), (count, count)
    )
    likely.eliminate_zeros()
    compared = sparse.csr_matrix((np.ones(len(ends[0])), ends), (count, count))
    support, against = np.zeros(len(probabilities)), np.zeros(len(probabilities))
    for start in range(0, len(probabilities), PAIRS_AT_ONCE):
        span = slice(start, start + PAIRS_AT_ONCE)
        left, right = graph.left[span], graph.right[span]
        support[span] = row_dots(likely, left, right)
        seen = likely[left].multiply(compared[right]) + likely[right].multiply(compared[left])
        against[span] = (np.asarray(seen.sum(axis=1)).ravel() - 2 * support[span]).clip(min=0)
    return {
        "support": np.log1p(support),
        "discord": np.log1p(against),
        "agreement": (2 * support - against) / (2 * support + against + 1),
    }
