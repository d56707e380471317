"""The decision model: evidence about a pair alone, then a verdict that adds its context."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from matcher.core.conflicts import VETOED_PROBABILITY, Conflict
from matcher.core.context import CONTEXT, describe_context
from matcher.core.graph import Graph, Knowledge
from matcher.core.habits import Habits
from matcher.core.listing import Arrays, Features, Floats, Ints
from matcher.core.prior import linear_inputs
from matcher.core.trees import Trees

UNTEMPERED = 1.0, 0.0


@dataclass(frozen=True)
class PairModel:
    """Log odds from a pair's own features: a linear model, blended with trees once they
    can be grown.
    """

    weights: Floats
    trees: Trees | None = None
    tree_share: float = 0

    def evidence(self, inputs: Floats) -> Floats:
        linear = inputs @ self.weights
        if self.trees is None:
            return linear
        return (1 - self.tree_share) * linear + self.tree_share * self.trees.logits(inputs)


def context_inputs(graph: Graph, evidence: Floats, known: Knowledge, habits: Habits) -> Floats:
    context = describe_context(graph, evidence, known, habits)
    return np.column_stack([evidence, *(context[name] for name in CONTEXT)])


@dataclass(frozen=True)
class DecisionModel:
    """Scoring has two steps, so that a pair's features are needed once and only its
    context is renewed.
    """

    names: tuple[str, ...]
    pair: PairModel
    corrections: Floats  # what answers add to each feature's weight
    context_weights: Floats  # of the evidence, then of each of CONTEXT
    habits: Habits
    vetoes: tuple[str, ...]
    temper: tuple[float, float] = UNTEMPERED  # the slope and offset that allow for disputed imports

    def weigh(self, features: Features) -> tuple[Floats, Floats]:
        """The evidence, and the correction that goes into the verdict with it."""
        inputs = linear_inputs(features, self.names)
        return self.pair.evidence(inputs), inputs @ self.corrections

    def verdicts(
        self,
        graph: Graph,
        *,
        evidence: Floats,
        correction: Floats,
        conflicts: Ints,
        known: Knowledge,
    ) -> tuple[Floats, Floats]:
        """Each pair's probability, and the log odds that it lost to rivals.

        Two imported offers are judged untempered and as if nothing had been imported, or the
        verdict would only repeat the groups that it is to check.
        """
        logits, rivalry = self._in_context(graph, evidence, known)
        imported = (known.imported[graph.left] > 0) & (known.imported[graph.right] > 0)
        if imported.any():
            unaided = self._in_context(graph, evidence, known.without_imports())
            logits[imported], rivalry[imported] = (values[imported] for values in unaided)
        logits += correction
        probabilities = expit(np.where(imported, logits, self.temper[0] * logits + self.temper[1]))
        ceiling = np.where(conflicts >= Conflict.VETO, VETOED_PROBABILITY, 1)
        return np.minimum(probabilities, ceiling), rivalry

    def _in_context(
        self, graph: Graph, evidence: Floats, known: Knowledge
    ) -> tuple[Floats, Floats]:
        context = describe_context(graph, evidence, known, self.habits)
        logits = evidence * self.context_weights[0]
        for name, weight in zip(CONTEXT, self.context_weights[1:], strict=True):
            logits += weight * context[name]
        return logits, context["rivalry"]

    def contributions(self, features: Features) -> dict[str, float]:
        """Roughly what each feature of one pair adds to its log odds, for ordering the reasons."""
        weights = self.context_weights[0] * self.pair.weights + self.corrections
        terms = (linear_inputs(features, self.names)[0] * weights)[1:]
        return dict(zip(self.names, terms.tolist(), strict=True))

    def to_arrays(self) -> Arrays:
        return {
            "names": np.array(self.names),
            "weights": self.pair.weights,
            "tree_share": np.array(self.pair.tree_share),
            "corrections": self.corrections,
            "context_weights": self.context_weights,
            "vetoes": np.array(self.vetoes, dtype=str),
            "temper": np.array(self.temper),
            **self.habits.to_arrays(),
            **(self.pair.trees.to_arrays("trees") if self.pair.trees else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "DecisionModel":
        trees = Trees.from_arrays(arrays, "trees")
        return cls(
            names=tuple(arrays["names"].tolist()),
            pair=PairModel(arrays["weights"], trees, float(arrays["tree_share"])),
            corrections=arrays["corrections"],
            context_weights=arrays["context_weights"],
            habits=Habits.from_arrays(arrays),
            vetoes=tuple(arrays["vetoes"].tolist()),
            temper=tuple(arrays["temper"].tolist()) if "temper" in arrays else UNTEMPERED,
        )
