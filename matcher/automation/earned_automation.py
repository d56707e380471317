"""How far automation has been earned, and what the audits say of it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from django.utils.translation import gettext_lazy

from catalog.models import Category
from catalog.policies.definitions import AUTO
from matcher.core.automation.cells import Cell, Kind
from matcher.grouping.rules import Rules
from matcher.review.questions.audit_results import AUDITS_THAT_COUNT, audit_results
from reviews.second_review.agreement import share_interval

KIND_NAMES = {
    Kind.IDENTIFIER: gettext_lazy("Identifier"),
    Kind.CODE: gettext_lazy("Model code"),
    Kind.WORDING: gettext_lazy("Wording"),
}


class Earned(NamedTuple):
    """For one kind of evidence in a department. A threshold of None merges nothing."""

    estimated: float | None
    threshold: float | None

    @property
    def backed_off(self) -> bool:
        return self.threshold != self.estimated


class DepartmentAutomation(NamedTuple):
    name: str  # empty for the offers without a category
    kinds: list[Earned]  # in the order of KIND_NAMES
    audits: int
    wrong: int

    @property
    def backed_off(self) -> bool:
        return any(each.backed_off for each in self.kinds)


@dataclass(frozen=True)
class EarnedAutomation:
    audits: int
    right: int
    target: float
    departments: list[DepartmentAutomation]  # those on `auto`; the ones that backed off first
    kind_names = tuple(KIND_NAMES.values())

    @property
    def only_latest(self) -> bool:
        return self.audits >= AUDITS_THAT_COUNT

    @property
    def precision(self) -> float | None:
        return self.right / self.audits if self.audits else None

    @property
    def interval(self) -> tuple[float, float]:
        return share_interval(self.right, self.audits)

    @property
    def proves_target(self) -> bool:
        return self.interval[0] >= self.target

    @property
    def misses_target(self) -> bool:
        return self.interval[1] < self.target

    @property
    def backed_off(self) -> list[DepartmentAutomation]:
        return [each for each in self.departments if each.backed_off]

    @property
    def differs(self) -> bool:
        """Whether one threshold would not tell the whole story."""
        thresholds = {kind.threshold for each in self.departments for kind in each.kinds}
        return len(thresholds) > 1 or bool(self.backed_off)


def earned_automation(rules: Rules | None = None) -> EarnedAutomation:
    """With the audits as they stand now, which the next run applies."""
    rules = rules or Rules()
    policies, audits = rules.policies, audit_results(rules.departments)
    automation = replace(rules.automation, audits=audits)
    names = dict(Category.objects.filter(parent=None).values_list("pk", "path")) | {0: ""}
    departments = []
    for department in automation.departments & names.keys():
        if policies.value("merge_at", department or None) != AUTO:
            continue
        target = policies.value("target_precision", department or None)
        kinds = [
            Earned(automation.earned_threshold(target, cell), automation.threshold(target, cell))
            for cell in (Cell(department, kind) for kind in KIND_NAMES)
        ]
        own = [audit.right for audit in audits if audit.department == department]
        departments.append(
            DepartmentAutomation(names[department], kinds, len(own), own.count(False))
        )
    return EarnedAutomation(
        audits=len(audits),
        right=sum(audit.right for audit in audits),
        target=policies.value("target_precision"),
        departments=sorted(
            departments, key=lambda each: (not each.backed_off, -each.audits, each.name)
        ),
    )
