"""The estimates as plain values, for the command, its JSON file and the overview."""

from typing import Any

from catalog.models import Category
from matcher.evaluation.estimates import Quality, QualityEstimates, Survey
from matcher.evaluation.outlook import next_hour, try_targets
from matcher.grouping.rules import Rules
from reviews.filters import with_those_below

MOST_DEPARTMENTS = 50


def quality_report(
    category: Category | None = None, *, rules: Rules | None = None
) -> dict[str, Any]:
    survey, rules = Survey.take(), rules or Rules()
    estimates = QualityEstimates(survey, rules)
    if category:
        within = estimates.within(with_those_below([category.pk]))
        return {**_plain(within), "category": category.path}
    departments = estimates.by_department(MOST_DEPARTMENTS)
    return {
        **_plain(estimates.overall()),
        "departments": [{"name": name, **_plain(each)} for name, each in departments],
        "next_hour": next_hour()._asdict(),
        "target_precision": rules.policies.value("target_precision"),
        "targets": [trial._asdict() for trial in try_targets(survey, rules)],
    }


def _plain(quality: Quality) -> dict[str, Any]:
    estimates = {"precision": quality.precision, "recall": quality.recall}
    return quality._asdict() | {name: each and each._asdict() for name, each in estimates.items()}
