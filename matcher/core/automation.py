"""How low `merge_at=auto` may go: as low as answers have earned, and no lower than audits allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc, expit, logit

from matcher.core.listing import Floats

PRACTICALLY_CERTAIN = 0.995
# However low the average error, a pair with a real chance of being wrong is worth a curator's look.
LOWEST_THRESHOLD = 0.8
# With fewer known pairs than this, only what leaves nothing unexplained merges by itself.
ANSWERS_FOR_ANY_TRUST = 50
ANSWERS_FOR_FULL_TRUST = 150
# The estimate is itself uncertain, so it may use up only this share of
# the errors that the target allows.
ERROR_ALLOWANCE = 0.5
SIGNIFICANCE = 0.05
STEPS = expit(np.arange(logit(LOWEST_THRESHOLD), 12, 0.1))


@dataclass(frozen=True)
class Automation:
    """Per step of STEPS, the undecided pairs at or above it and the errors expected among them."""

    pairs: Sequence[int] = field(default_factory=list)
    errors: Sequence[float] = field(default_factory=list)
    answers: int = 0
    audits: Sequence[tuple[float, bool]] = field(default_factory=list)  # probability, was right

    @classmethod
    def estimate(cls, probabilities: Floats, *, answers: int) -> "Automation":
        descending = np.sort(probabilities.astype(float))[::-1]
        pairs = np.searchsorted(-descending, -STEPS, side="right")
        errors = np.r_[0, np.cumsum(1 - descending)][pairs]
        return cls(pairs.tolist(), errors.round(3).tolist(), answers)

    @property
    def answers_missing(self) -> int:
        return max(ANSWERS_FOR_ANY_TRUST - self.answers, 0)

    def earned_threshold(self, target: float) -> float | None:
        """From the calibrated probabilities alone."""
        allowed = (1 - target) * ERROR_ALLOWANCE
        if not self.pairs or not allowed:
            return None
        certain = max(PRACTICALLY_CERTAIN, 1 - allowed)
        safe = np.array(self.errors) <= allowed * np.array(self.pairs)
        calibrated = min(STEPS[safe.argmax()] if safe.any() else certain, certain)
        trust = min(self.answers / ANSWERS_FOR_FULL_TRUST, 1) * (not self.answers_missing)
        return round(float(expit(trust * logit(calibrated) + (1 - trust) * logit(certain))), 6)

    def threshold(self, target: float) -> float | None:
        """None where nothing may be merged without a curator."""
        earned = self.earned_threshold(target)
        if earned is None:
            return None
        audits = sorted((audit for audit in self.audits if audit[0] >= earned), reverse=True)
        wrong = np.cumsum([not right for _, right in audits])
        if not audits or not contradict(int(wrong[-1]), len(audits), target):
            return earned
        # The estimate has failed, so the burden of proof turns: only
        # what audits bear out may merge.
        proven = (wrong + 1) / (np.arange(1, len(audits) + 1) + 2) <= 1 - target
        return audits[np.flatnonzero(proven)[-1]][0] if proven.any() else None


def contradict(wrong: int, audits: int, target: float) -> bool:
    """Whether so many errors would be a surprise if the target were met."""
    return wrong > 0 and bool(bdtrc(wrong - 1, audits, 1 - target) < SIGNIFICANCE)
