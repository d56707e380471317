"""The queue of appeals. Every process registers it, so it imports the engines late."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext, gettext_lazy

from catalog.products import membership
from partners.appeals.cases import QUEUE, VERDICTS
from partners.models import Appeal
from reviews.models import Decision, ReviewItem
from reviews.summaries import Summary, load_offers, offer_subject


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
        appeals = Appeal.objects.in_bulk([int(item.key) for item in items])
        offers = load_offers(appeal.offer_id for appeal in appeals.values())
        summaries = {
            str(pk): Summary((offer_subject(offers[appeal.offer_id]),), _remark(appeal))
            for pk, appeal in appeals.items()
        }
        return {item.pk: summaries[item.key] for item in items}

    def apply(self, decisions: Sequence[Decision]) -> None:
        from partners.appeals.verdicts import apply_decision

        for decision in decisions:
            apply_decision(decision)

    def revert(self, decision: Decision) -> None:
        from partners.appeals.verdicts import revert_decision

        revert_decision(decision)


def _remark(appeal: Appeal) -> str:
    if appeal.kind == Appeal.Kind.MATCH:
        return gettext("The seller disputed the match: “%(note)s”") % {"note": appeal.note}
    return gettext("The seller disputed the category: “%(note)s”") % {"note": appeal.note}
