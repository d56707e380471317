"""Log odds from a pair's own features: weights for features and for words, corrected by trees."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.special import expit

from common.arrays import Arrays, Floats
from engines.encoders.core.ridge import fit_correction, log_losses
from matcher.core.features.wording import WORD_BUCKETS
from matcher.core.model.prior import weighted_sum
from matcher.core.model.trees import Trees

# How firmly each weight is held at its starting value, in ridge penalties.
FEATURE_PENALTY, WORD_PENALTY = 5, 5
WORD_STEPS = 40
TREE_ROUNDS = 100


@dataclass(frozen=True)
class PairModel:
    weights: Floats
    word_weights: Floats = field(default_factory=lambda: np.zeros(WORD_BUCKETS, np.float32))
    trees: Trees = field(default_factory=Trees)

    @classmethod
    def fit(
        cls,
        inputs: Floats,
        words: sparse.csr_matrix,
        labels: Floats,
        *,
        weights: Floats,
        prior: Floats,
        rich: bool,
    ) -> "PairModel":
        """Only `rich` labels, many and real, can teach single words and trees."""
        linear = prior + fit_correction(
            inputs, labels, start=inputs @ prior, penalty=FEATURE_PENALTY, weights=weights
        )
        if not rich:
            return cls(linear)
        start = inputs @ linear
        word_weights = _fit_words(words, labels, start, weights)
        trees = Trees.fit(
            inputs, labels, start=start + words @ word_weights, weights=weights, rounds=TREE_ROUNDS
        )
        return cls(linear, word_weights, trees)

    def evidence(self, inputs: Floats, words: sparse.csr_matrix) -> Floats:
        linear = weighted_sum(inputs, self.weights) + words @ self.word_weights
        return np.asarray(linear + self.trees.correction(inputs))

    def to_arrays(self) -> Arrays:
        return {
            "weights": self.weights,
            "word_weights": self.word_weights,
            **self.trees.to_arrays("trees"),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PairModel":
        return cls(arrays["weights"], arrays["word_weights"], Trees.from_arrays(arrays, "trees"))


def _fit_words(words: sparse.csr_matrix, labels: Floats, start: Floats, weights: Floats) -> Floats:
    from scipy import optimize  # slow to import, and only many labels need it

    used = np.flatnonzero(words.getnnz(axis=0) > 1)
    inputs = words[:, used].astype(float)

    def cost(candidate: Floats) -> tuple[float, Floats]:
        logits = start + inputs @ candidate
        loss = weights @ log_losses(logits, labels) + WORD_PENALTY * candidate @ candidate / 2
        slopes = inputs.T @ (weights * (expit(logits) - labels))
        return float(loss), slopes + WORD_PENALTY * candidate

    found = np.zeros(WORD_BUCKETS, np.float32)
    if len(used):
        options = {"maxiter": WORD_STEPS}
        found[used] = optimize.minimize(
            cost, np.zeros(len(used)), jac=True, method="L-BFGS-B", options=options
        ).x
    return found
