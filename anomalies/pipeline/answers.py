"""What curators' rulings teach."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from anomalies.core.weighing import PRIOR, REASONS, Weighing
from anomalies.models import FILINGS, Finding, Reason, Ruling
from anomalies.selectors import reference_offer_ids, standing_rulings
from catalog.models import Offer
from common.arrays import Floats
from engines.versions.curves import curve_metrics
from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.models import ModelVersion

FOLDS = 5
_FAULT_FOUND = {
    Finding.MOVE: Reason.CATEGORY,
    Finding.WRONG_PHOTO: Reason.PHOTO,
    Finding.WRONG_PRICE: Reason.PRICE,
}


@dataclass(frozen=True)
class Answers:
    rulings: list[int]
    ruled: set[int]  # offers whose category a curator chose or confirmed
    references: set[int]

    @classmethod
    def load(cls) -> "Answers":
        filings = standing_rulings().filter(finding__in=FILINGS)
        return cls(
            list(Ruling.objects.order_by("pk").values_list("pk", flat=True)),
            set(filings.values_list("offer", flat=True)),
            set(reference_offer_ids()),
        )


def learn_weighing() -> Weighing:
    return Weighing.learn(*_lessons())


def held_out_metrics() -> dict[str, Any]:
    """How well suspicion tells the faults that curators found, by weighings that never saw them."""
    evidence, faults = _lessons()
    folds = np.arange(len(faults[REASONS[0]])) % FOLDS
    scores: list[float] = []
    truth: list[float] = []
    for fold in np.unique(folds):
        taught = {reason: np.where(folds == fold, np.nan, faults[reason]) for reason in REASONS}
        weighing = Weighing.learn(evidence, taught)
        for reason in REASONS:
            held_out = (folds == fold) & ~np.isnan(faults[reason])
            scores.extend(weighing.log_odds(evidence, reason)[held_out])
            truth.extend(faults[reason][held_out])
    return curve_metrics(scores=scores, truth=truth)


def _lessons() -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The evidence as it stood at each answer, and the faults.

    An answer speaks of the reason asked and the fault found.
    """
    answered = Ruling.objects.filter(reason__in=REASONS).order_by("pk")
    rows = list(answered.values_list("evidence", "reason", "finding"))
    named = {name for weights in PRIOR.values() for name in weights} - {"bias"}
    evidence = {name: np.array([row[0].get(name, 0) for row in rows], float) for name in named}
    faults = {reason: np.full(len(rows), np.nan) for reason in REASONS}
    for at, (_, asked, finding) in enumerate(rows):
        faults[asked][at] = 0
        if found := _FAULT_FOUND.get(Finding(finding)):
            faults[found][at] = 1
    return evidence, faults


def ruled_among(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    """Those whose category a curator chose or confirmed."""
    return offers.filter(pk__in=standing_rulings().filter(finding__in=FILINGS).values("offer"))


def is_untaught(version: ModelVersion | None, answers: int) -> bool:
    had = version.statistics.get("answers", 0) if version else 0
    return answers >= max(FEWEST_ANSWERS, 2 * had)
