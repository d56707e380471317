"""How much each of the curators' answers teaches."""

from dataclasses import dataclass, field

import numpy as np

from common.arrays import Flags, Floats, Ints, positions
from matcher.core.automation.cells import contradict
from matcher.core.automation.findings import Finding
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import Graph, Knowledge, components, distinct, no_pairs, split_keys

# An answer against strong evidence may be a slip, so it teaches little until it is confirmed.
SUSPECT_WEIGHT = 0.1
# Answers that contradict strong evidence more often than curators slip show that it is not strong.
RIGHT_ANSWERS = 0.95


@dataclass(frozen=True)
class Answers:
    """How answers were given, by the keys of their pairs."""

    batched: Ints = field(default_factory=no_pairs)  # sorted: given with others, as one act
    acts: Ints = field(default_factory=no_pairs)  # a number for the act of each of those
    seconded: Ints = field(default_factory=no_pairs)  # a second person agreed

    def acts_of(self, keys: Ints) -> Ints:
        """A number for each pair, which those of one act share."""
        at = positions(self.batched, keys)
        acts = np.arange(len(keys))
        acts[at >= 0] = -1 - self.acts[at[at >= 0]]
        return np.unique(acts, return_inverse=True)[1]


def strong_evidence(findings: Ints, conflicts: Ints) -> list[tuple[Flags, bool]]:
    """For each kind: the pairs that have it, and whether it says that they are one product."""
    return [
        ((Finding.SAME_IDENTIFIER | Finding.CONSISTENT).among(findings), True),
        (Finding.EXPLAINED.among(findings) & ~Finding.OTHER_IDENTIFIER.among(findings), True),
        (Finding.OTHER_IDENTIFIER.among(findings), False),
        (conflicts >= Conflict.VETO, False),
    ]


def find_suspects(answers: Floats, findings: Ints, conflicts: Ints, products: Ints) -> Flags:
    """The answers that are more likely slips than lessons. `answers` is NaN where there is none."""
    suspects = np.zeros(len(answers), bool)
    for pairs, same in strong_evidence(findings, conflicts):
        against = pairs & (answers == (not same))
        wrong, tried = (len(distinct(products[p])) for p in (against, pairs & ~np.isnan(answers)))
        if not contradict(wrong, tried, RIGHT_ANSWERS):
            suspects |= against
    return suspects


def spread_answers(graph: Graph, known: Knowledge, weights: Floats) -> tuple[Floats, Floats]:
    """The labels that answers imply for other pairs of their products, and the weights of those.

    Only one pair of two products is asked about, which is not a typical one. Together, the implied
    labels weigh no more than the answers that they follow from.
    """
    count, decided = len(graph.sellers), known.decided(graph.keys)
    answered = Knowledge(np.zeros(count, np.int64), known.same, known.different)
    labels = answered.labels(graph.left, graph.right)
    implied = ~np.isnan(labels) & ~decided
    clumps = components(count, *split_keys(np.r_[known.same, known.different]))[graph.left]
    total, given, others = (
        np.bincount(clumps, each, count)[clumps] for each in (weights * decided, decided, implied)
    )
    return labels, implied * total / np.maximum(np.maximum(2 * given, others), 1)
