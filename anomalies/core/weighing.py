"""Turns evidence into a suspicion and its reason: by written weights, corrected by answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from common.arrays import Flags, Floats, Ints
from engines.encoders.core.ridge import fit_correction

# Log odds, for each reason.
PRIOR: dict[str, dict[str, float]] = {
    "category": {
        "bias": -4.2,
        "fits_elsewhere": 9,
        "untypical": 5,
        "other_department": 2,
        "outlier": 1.5,
        "sellers_disagree": 4,
    },
    "photo": {"bias": -4.2, "photo_unexpected": 5.5, "photo_elsewhere": 5.5, "ensemble": -1},
    "price": {"bias": -7, "price_off": 6},
}
REASONS = tuple(PRIOR)
PENALTY = 0.5

Evidence = Mapping[str, Floats]


def _inputs(evidence: Evidence, names: Sequence[str]) -> Floats:
    ones = np.ones(len(evidence["fits_elsewhere"]))
    return np.column_stack([evidence.get(name, ones * (name == "bias")) for name in names])


@dataclass(frozen=True)
class Weighing:
    weights: Mapping[str, Mapping[str, float]]

    def log_odds(self, evidence: Evidence, reason: str) -> Floats:
        weights = self.weights[reason]
        return _inputs(evidence, list(weights)) @ np.array(list(weights.values()), float)

    def suspicion(
        self, evidence: Evidence, *, settled: Flags | bool = False
    ) -> tuple[Floats, Ints]:
        """From 0 to 1, and which of REASONS is the strongest.

        `settled` marks, per reason and offer, what a curator has ruled out, lest it hide another.
        """
        log_odds = np.array([self.log_odds(evidence, reason) for reason in REASONS])
        log_odds = np.where(settled, -np.inf, log_odds)
        return expit(log_odds.max(axis=0)), log_odds.argmax(axis=0)

    @classmethod
    def learn(cls, evidence: Evidence, faults: Mapping[str, Floats]) -> "Weighing":
        """`faults` holds, per reason, 1 where curators found that fault, 0 where not, else NaN."""
        learned = {}
        for reason, prior in PRIOR.items():
            judged = ~np.isnan(faults[reason])
            inputs = _inputs(evidence, list(prior))[judged]
            start = np.array(list(prior.values()), float)
            change = fit_correction(
                inputs,
                faults[reason][judged],
                start=inputs @ start,
                penalty=PENALTY,
                weights=np.ones(len(inputs)),
            )
            learned[reason] = dict(zip(prior, (start + change).tolist(), strict=True))
        return cls(learned)
