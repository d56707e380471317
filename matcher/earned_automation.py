"""How far automation has been earned, and what the audits say of it."""

from dataclasses import dataclass

from catalog.policies import load_policies
from matcher.audits import AUDITS_THAT_COUNT, audit_results
from matcher.core.automation import Automation
from matcher.models import CatalogState
from reviews.intervals import share_interval


@dataclass(frozen=True)
class EarnedAutomation:
    """For the catalog as a whole. A threshold of None merges nothing."""

    audits: int
    right: int
    target: float
    estimated_threshold: float | None
    threshold: float | None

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
    def backed_off(self) -> bool:
        return self.threshold != self.estimated_threshold


def earned_automation() -> EarnedAutomation:
    """The audits as they stand now, and the thresholds as the last run left them."""
    target = load_policies().value("target_precision")
    automation = Automation(**CatalogState.load().automation)
    results = audit_results()
    return EarnedAutomation(
        audits=len(results),
        right=sum(right for _, right in results),
        target=target,
        estimated_threshold=automation.earned_threshold(target),
        threshold=automation.threshold(target),
    )
