"""How many answers `merge_at=auto` still waits for, so that people can be asked for them."""

from typing import NamedTuple

from catalog.policies.services import AUTO, PolicyBook
from engines.versions.selectors import active_version
from matcher import names
from matcher.core.automation.thresholds import Automation
from matcher.models import CatalogState
from matcher.review.answers.acts import answers_awaited, new_answers
from reviews.selectors import open_items


class EvidenceWanted(NamedTuple):
    missing: int
    questions: int  # as many of them as the queue can give now


def evidence_wanted(policies: PolicyBook) -> EvidenceWanted | None:
    """None unless an answer could be given, and would let more be merged."""
    if all(policies.value("merge_at", place) != AUTO for place in policies.places):
        return None
    missing = Automation(**CatalogState.load().automation).answers_missing
    if missing and (version := active_version(names.DECISION_MODEL)):
        # The version is ahead of the state for as long as its run lasts.
        missing = Automation(answers=version.statistics.get("calibrated_on", 0)).answers_missing
        missing = missing and max(
            max(missing, answers_awaited(version)) - new_answers(version).acts, 0
        )
    questions = missing and open_items(names.QUEUE).order_by()[:missing].count()
    return EvidenceWanted(missing, questions) if questions else None
