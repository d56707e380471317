"""What curators answered to the random checks."""

import numpy as np
from django.db.models import OuterRef, Q, QuerySet

from matcher.core.automation.backoff import Audit
from matcher.core.automation.cells import kinds_of
from matcher.core.automation.thresholds import LOWEST_THRESHOLD
from matcher.models import Judgement, Pair
from matcher.store.departments import Departments

# Only the latest count, so that a model that has improved is not held to its predecessors' errors.
AUDITS_THAT_COUNT = 500
# Pairs that are not merged are sampled from this probability to the lowest that could merge.
SAMPLED_FROM = 0.02
_SAMPLE = Q(were_together=False, audited_probability__lt=LOWEST_THRESHOLD)


def answered_audits() -> QuerySet[Judgement]:
    """Of merges, the latest first."""
    return Judgement.objects.exclude(audited_probability=None).exclude(_SAMPLE).order_by("-pk")


def answered_samples() -> QuerySet[Judgement]:
    return Judgement.objects.filter(_SAMPLE).order_by("-pk")


def audit_results(
    departments: Departments, answered: QuerySet[Judgement] | None = None
) -> list[Audit]:
    findings = Pair.objects.filter(left=OuterRef("left"), right=OuterRef("right")).values(
        "findings"
    )
    answered = answered_audits() if answered is None else answered
    rows = answered.annotate(findings=findings).values_list(
        "audited_probability", "same", "left__category", "findings"
    )
    return [
        Audit(probability or 0, same, departments.of(category), int(kinds_of(np.array(found or 0))))
        for probability, same, category, found in rows[:AUDITS_THAT_COUNT]
    ]
