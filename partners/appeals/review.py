"""The queue of appeals. Every process registers it, so it imports the engines late."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy

from catalog.products import membership
from partners.appeals.cases import QUEUE, VERDICTS
from reviews.models import Decision, ReviewItem
from reviews.summaries import Summary


class AppealQueue:
    kind = QUEUE
    title = gettext_lazy("Appeals")
    verdicts = VERDICTS
    reasons = (
        ("match", gettext_lazy("Disputes a match")),
        ("category", gettext_lazy("Disputes a category")),
    )
    template = "partners/appeal_item.html"
    when_clear = gettext_lazy("When a seller disputes a match or a category, it will appear here.")
    # The seller has been told the outcome.
    answered_once = tuple(verdict.name for verdict in VERDICTS)
    has_grid = False  # each has a note to be read
    lock = membership.LOCK

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from partners.appeals.presentation import present_appeal

        return present_appeal(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from partners.appeals.item_summaries import summarise_appeals

        return summarise_appeals(items)

    def apply(self, decisions: Sequence[Decision]) -> None:
        from partners.appeals.verdicts import apply_decision

        for decision in decisions:
            apply_decision(decision)

    def revert(self, decision: Decision) -> None:
        from partners.appeals.verdicts import revert_decision

        revert_decision(decision)
