"""Whether a new model may replace the active one.

One that knows a changed catalog may, unless it is clearly worse. One that only knows more answers
has to show that it is as good.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from common.messages import Message

MIN_GROUPS = 5
# A model that has learnt more answers is worth this much more loss, however surely measured.
TOLERANCE = 0.02
# Fewer new answers than this show nothing, so no model is trained for their sake.
FEWEST_ANSWERS = 25
# To be shown as good, its loss must be less than this much higher, at 90% confidence.
MARGIN, SMALLEST_MARGIN = 0.15, 0.05
TWO_SIDED_95, ONE_SIDED_90 = 1.96, 1.28


@dataclass(frozen=True)
class GateResult:
    passed: bool
    reason: str
    candidate_loss: float | None = None
    incumbent_loss: float | None = None

    @property
    def refusal(self) -> str:
        return "" if self.passed else self.reason


def judge(
    *,
    candidate_losses: ArrayLike,
    incumbent_losses: ArrayLike,
    groups: ArrayLike,
    must_show: bool = False,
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
        return GateResult(not must_show, Message("There are no answers to compare the models on."))
    if not np.isfinite(candidate).all():
        return GateResult(False, Message("The new model gives scores that are not numbers."))
    if not np.isfinite(incumbent).all():
        return GateResult(True, Message("The active model gives scores that are not numbers."))

    if must_show:
        # Answers come in clumps, and one large clump must not decide alone.
        groups, group_of, sizes = np.unique(
            np.asarray(groups), return_inverse=True, return_counts=True
        )
        candidate, incumbent = (np.bincount(group_of, x) / sizes for x in (candidate, incumbent))
    new, old = float(candidate.mean()), float(incumbent.mean())
    losses = Message(
        "loss %(new)s against the active model's %(old)s", new=f"{new:.3f}", old=f"{old:.3f}"
    )
    if must_show:
        worst = new - old + _margin_of_error(candidate - incumbent, groups, ONE_SIDED_90)
        if new > old and worst > MARGIN * old + SMALLEST_MARGIN:
            return GateResult(
                False, Message("Not shown to be as good: %(losses)s.", losses=losses), new, old
            )
        return GateResult(
            True, Message("Shown to be as good or better: %(losses)s.", losses=losses), new, old
        )
    if new <= old:
        return GateResult(True, Message("No worse: %(losses)s.", losses=losses), new, old)
    if new - old > max(
        _margin_of_error(candidate - incumbent, groups, TWO_SIDED_95), TOLERANCE * old
    ):
        return GateResult(False, Message("Clearly worse: %(losses)s.", losses=losses), new, old)
    return GateResult(True, Message("Not clearly worse: %(losses)s.", losses=losses), new, old)


def _margin_of_error(differences: NDArray[np.float64], groups: ArrayLike, normal: float) -> float:
    """Of the mean difference, from the cluster-robust standard error."""
    _, group_of = np.unique(np.asarray(groups), return_inverse=True)
    residuals = np.bincount(group_of, weights=differences - differences.mean())
    count = len(residuals)
    if count < MIN_GROUPS:
        return np.inf
    error = np.sqrt(count / (count - 1) * np.sum(residuals**2)) / len(differences)
    # Student's quantile, to first order: few groups also leave the error itself uncertain.
    quantile = normal + (normal**3 + normal) / (4 * (count - 1))
    return float(quantile * error)
