"""The decision model: evidence about a pair alone, then a verdict that adds its context."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from common.arrays import Arrays, Floats, Ints
from matcher.core.automation.findings import Finding, pack_findings
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.features.comparer import Comparison
from matcher.core.features.conflicts import VETOED_PROBABILITY, Conflict, conflict_levels
from matcher.core.graph import Graph, Knowledge
from matcher.core.model.context import CONTEXT, describe_context
from matcher.core.model.identifiers import Customs, Identified
from matcher.core.model.pair_model import PairModel
from matcher.core.model.prior import linear_inputs, weigh_features
from matcher.core.model.proof import find_explained, proven_pairs
from matcher.core.model.trees import Trees
from matcher.core.offer import Features

UNCALIBRATED = 1.0, 0.0
# Without labels from this catalog, only a proof takes a pair past what `merge_at=auto` asks for.
UNPROVEN, EXPLAINED, IDENTIFIED = 0.99, 0.999, 0.9999
LIKELY_LOG_ODDS = 2
IDENTIFIER_LOG_ODDS = 4
DISTRUSTED = 0.75  # below any threshold that `merge_at=auto` can earn


class Weighed(NamedTuple):
    """What is stored of a pair, so that its features are needed once."""

    evidence: Floats
    correction: Floats
    conflict: Ints
    findings: Ints


def context_inputs(
    graph: Graph, evidence: Floats, known: Knowledge, priors: SellerPriors
) -> Floats:
    context = describe_context(graph, evidence, known, priors)
    return np.stack([evidence, *(context[name] for name in CONTEXT)], axis=1, dtype=np.float32)


@dataclass(frozen=True)
class DecisionModel:
    """Scoring has two steps: a pair is weighed once, and judged again in each new context."""

    names: tuple[str, ...]
    pair: PairModel
    corrections: Floats  # what labels add to each feature's weight
    context_weights: Floats  # of the evidence, then of each of CONTEXT
    priors: SellerPriors
    context_trees: Trees = field(default_factory=Trees)
    customs: Customs = field(default_factory=Customs)
    overruled: tuple[str, ...] = ()
    ceiling: float = UNPROVEN
    # What a proof by texts is worth in the departments where labels have discredited it. They are
    # those listed or, if it is `widely` discredited, all but those.
    explained: float = EXPLAINED
    departments: tuple[int, ...] = ()
    widely: bool = True
    # The slope and offset that allow for disputed imports.
    calibration: tuple[float, float] = UNCALIBRATED

    def weigh(self, comparison: Comparison) -> Weighed:
        inputs = linear_inputs(comparison.features, self.names)
        return self.weigh_again(comparison.features, self.pair.evidence(inputs, comparison.words))

    def weigh_again(self, features: Features, evidence: Floats) -> Weighed:
        """Pairs that have their evidence from a model with the same first step."""
        findings = self.customs.find(features) | find_explained(features)
        discredited = np.isin(features["department"], self.departments) != self.widely
        findings |= pack_findings({Finding.DISCREDITED: discredited & (self.explained < EXPLAINED)})
        findings |= pack_findings({Finding.LIKE_VARIANTS: features["like_variants"] > 0})
        excused = (Finding.SAME_IDENTIFIER | Finding.CONSISTENT).among(findings)
        excused |= Finding.EXPLAINED.among(findings)
        conflicts = np.where(excused, Conflict.NONE, conflict_levels(features, self.overruled))
        correction = weigh_features(features, self.names, self.corrections)
        return Weighed(evidence, correction, conflicts, findings)

    def verdicts(self, graph: Graph, weighed: Weighed, known: Knowledge) -> tuple[Floats, Floats]:
        """Each pair's probability, and the log odds that it lost to rivals.

        Two imported offers are judged as if nothing had been imported, or the verdict would only
        repeat the groups that it is to check.
        """
        identified = Identified.judge(graph, weighed.findings)

        def in_context(known: Knowledge) -> tuple[Floats, Floats]:
            inputs = context_inputs(
                graph, weighed.evidence, identified.added_to(known, graph), self.priors
            )
            logits = inputs @ self.context_weights + self.context_trees.correction(inputs)
            return logits + weighed.correction, inputs[:, 1 + CONTEXT.index("rivalry")].copy()

        logits, rivalry = in_context(known)
        logits = self.calibration[0] * logits + self.calibration[1]
        imported = (known.imported[graph.left] > 0) & (known.imported[graph.right] > 0)
        if imported[graph.in_focus].any():
            unaided = in_context(known.without_imports())
            logits[imported], rivalry[imported] = (values[imported] for values in unaided)
        return self._with_proofs(graph, weighed, identified, logits), rivalry

    def _with_proofs(
        self, graph: Graph, weighed: Weighed, identified: Identified, logits: Floats
    ) -> Floats:
        linked, unlinked = identified.linked, identified.unlinked
        # An identifier that a doubt holds back merges nothing, but is worth an early question.
        doubted = identified.held_back & (weighed.conflict == Conflict.DOUBT)
        logits = logits + IDENTIFIER_LOG_ODDS * (1.0 * doubted - unlinked)
        # The conflicts of a pair with one identifier were excused in the hope that it is trusted.
        distrusted = Finding.SAME_IDENTIFIER.among(weighed.findings) & ~linked
        probabilities = np.minimum(expit(logits), np.where(distrusted, DISTRUSTED, self.ceiling))
        proven = proven_pairs(graph, weighed.findings, linked)
        proven &= weighed.evidence + weighed.correction > LIKELY_LOG_ODDS
        worth = np.where(Finding.DISCREDITED.among(weighed.findings), self.explained, EXPLAINED)
        probabilities[proven] = np.maximum(probabilities, worth)[proven]
        probabilities[linked] = IDENTIFIED + (1 - IDENTIFIED) * probabilities[linked]
        vetoed = (weighed.conflict >= Conflict.VETO) | unlinked
        return np.asarray(np.minimum(probabilities, np.where(vetoed, VETOED_PROBABILITY, 1)))

    def contributions(self, features: Features) -> dict[str, float]:
        """Roughly what each feature of one pair adds to its log odds, for ordering the reasons."""
        weights = self.context_weights[0] * self.pair.weights + self.corrections
        terms = (linear_inputs(features, self.names)[0] * weights)[1:]
        return dict(zip(self.names, terms.tolist(), strict=True))

    def to_arrays(self) -> Arrays:
        return {
            "names": np.array(self.names),
            "corrections": self.corrections,
            "context_weights": self.context_weights,
            "chance_likeness": np.array(self.customs.chance_likeness),
            "customary": np.array(self.customs.conflicts, dtype=str),
            "overruled": np.array(self.overruled, dtype=str),
            "ceiling": np.array(self.ceiling),
            "explained": np.array(self.explained),
            "departments": np.array(self.departments, np.int64),
            "widely": np.array(self.widely),
            "calibration": np.array(self.calibration),
            **self.pair.to_arrays(),
            **self.priors.to_arrays(),
            **self.context_trees.to_arrays("context_trees"),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "DecisionModel":
        return cls(
            names=tuple(arrays["names"].tolist()),
            pair=PairModel.from_arrays(arrays),
            corrections=arrays["corrections"],
            context_weights=arrays["context_weights"],
            priors=SellerPriors.from_arrays(arrays),
            context_trees=Trees.from_arrays(arrays, "context_trees"),
            customs=Customs(float(arrays["chance_likeness"]), tuple(arrays["customary"].tolist())),
            overruled=tuple(arrays["overruled"].tolist()),
            ceiling=float(arrays["ceiling"]),
            explained=float(arrays["explained"]),
            departments=tuple(arrays["departments"].tolist()),
            widely=bool(arrays["widely"]),
            calibration=tuple(arrays["calibration"].tolist()),
        )
