"""What curators' answers teach about the edges that nobody reviewed."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from common.arrays import Floats
from engines.encoders.core.ridge import log_losses
from recall.core.graph.edges import EVIDENCE, prior_weights
from recall.core.sparse import Ints

FEATURES = (*EVIDENCE, "bias")
# How many answers the written weights are worth.
RIDGE = 1.0
FOLDS = 5


@dataclass(frozen=True)
class Lessons:
    """Edges by their evidence, whether each was right, and the answer that said so."""

    evidence: Floats
    right: Floats
    weights: Floats
    answers: Ints

    def select(self, chosen: Ints) -> "Lessons":
        return Lessons(*(column[chosen] for column in vars(self).values()))


def edge_weights(evidence: Floats, correction: Floats) -> Floats:
    """The written weights, corrected in log odds. A correction of zeros leaves them as they are."""
    return expit(_log_odds(evidence, correction)).astype(np.float32)


def learn(lessons: Lessons) -> Floats:
    def cost(correction: Floats) -> float:
        losses = _losses_at(lessons, _log_odds(lessons.evidence, correction))
        return float(losses.sum() + RIDGE / 2 * correction @ correction)

    return np.asarray(minimize(cost, np.zeros(len(FEATURES)), method="L-BFGS-B").x)


def held_out_losses(lessons: Lessons, taught_by: Ints | None = None) -> Floats:
    return _losses_at(lessons, held_out_odds(lessons, taught_by))


def held_out_odds(lessons: Lessons, taught_by: Ints | None = None) -> Floats:
    """Each lesson's log odds under a correction from other folds; from these answers, if given."""
    result = np.zeros(len(lessons.right))
    usable = np.isin(lessons.answers, lessons.answers if taught_by is None else taught_by)
    for fold in range(FOLDS):
        held_out = lessons.answers % FOLDS == fold
        correction = learn(lessons.select(np.flatnonzero(usable & ~held_out)))
        result[held_out] = _log_odds(lessons.evidence, correction)[held_out]
    return result


def _losses_at(lessons: Lessons, odds: Floats) -> Floats:
    return np.asarray(lessons.weights * log_losses(odds, lessons.right))


def _log_odds(evidence: Floats, correction: Floats) -> Floats:
    prior = logit(prior_weights(evidence).clip(0.01, 0.99))
    return np.asarray(prior + evidence @ correction[:-1] + correction[-1])
