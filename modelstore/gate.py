"""Whether a new model may replace the active one. It may, unless it is clearly worse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_GROUPS = 5
# A model that has learnt more answers is worth this much more loss, however surely measured.
TOLERANCE = 0.02
NORMAL_QUANTILE = 1.96


@dataclass(frozen=True)
class GateResult:
    passed: bool
    reason: str
    candidate_loss: float | None
    incumbent_loss: float | None


def judge(
    *, candidate_losses: ArrayLike, incumbent_losses: ArrayLike, groups: ArrayLike
) -> GateResult:
    """Compare two models' held-out losses on the same examples.

    `groups` names each example's product. The pairs of one product are right or wrong together,
    so a product, not a pair, counts as one piece of evidence.
    """
    candidate = np.asarray(candidate_losses, dtype=float)
    incumbent = np.asarray(incumbent_losses, dtype=float)
    if not candidate.shape == incumbent.shape == np.shape(groups):
        raise ValueError("Every example needs both losses and a group.")
    if not candidate.size:
        return GateResult(True, "There are no answers to compare the models on.", None, None)
    if not np.isfinite(candidate).all():
        return GateResult(False, "The new model gives scores that are not numbers.", None, None)
    if not np.isfinite(incumbent).all():
        return GateResult(True, "The active model gives scores that are not numbers.", None, None)

    new, old = float(candidate.mean()), float(incumbent.mean())
    figures = f"loss {new:.3f} against the active model's {old:.3f}"
    if new <= old:
        return GateResult(True, f"No worse: {figures}.", new, old)
    if new - old > max(_margin_of_error(candidate - incumbent, groups), TOLERANCE * old):
        return GateResult(False, f"Clearly worse: {figures}.", new, old)
    return GateResult(True, f"Not clearly worse: {figures}.", new, old)


def _margin_of_error(differences: NDArray[np.float64], groups: ArrayLike) -> float:
    """Of the mean difference, at 95%, from the cluster-robust standard error."""
    _, group_of = np.unique(np.asarray(groups), return_inverse=True)
    residuals = np.bincount(group_of, weights=differences - differences.mean())
    count = len(residuals)
    if count < MIN_GROUPS:
        return np.inf
    error = np.sqrt(count / (count - 1) * np.sum(residuals**2)) / len(differences)
    # Student's quantile, to first order: few groups also leave the error itself uncertain.
    quantile = NORMAL_QUANTILE + (NORMAL_QUANTILE**3 + NORMAL_QUANTILE) / (4 * (count - 1))
    return float(quantile * error)
