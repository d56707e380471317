"""The queue of doubtful pairs. Every process registers it, so it imports the algorithms late."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy

from catalog import products
from matcher import names
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict
from reviews.summaries import Summary


class MatchQueue:
    kind = names.QUEUE
    title = gettext_lazy("Same product?")
    verdicts = (
        Verdict(names.SAME, gettext_lazy("Same"), "s"),
        Verdict(names.DIFFERENT, gettext_lazy("Different"), "d"),
    )
    reasons = (
        (names.MIXED, gettext_lazy("Imported as one, but seem to differ")),
        (names.DOUBLE, gettext_lazy("Imported as two, but seem the same")),
        (names.DOUBTED, gettext_lazy("Merged automatically, but seem to differ")),
    )
    # These answer more than the pair, which is all that a second curator would see.
    answered_once = (names.BY_HAND, names.REPLACE)
    template = "matcher/pair.html"
    grid_size = 8
    lock = products.LOCK

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from matcher.presentation import present_pair

        return present_pair(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from matcher.item_summaries import summarise_matches

        return summarise_matches(items)

    def word_answer(self, decision: Decision) -> str:
        """Empty for an answer that its verdict's label says well enough."""
        acts = {"merge": gettext_lazy("Merge by hand"), "split": gettext_lazy("Split by hand")}
        return str(acts.get(decision.detail.get(names.BY_HAND), ""))

    def apply(self, decisions: Sequence[Decision]) -> None:
        from matcher.judgements import apply_decisions

        apply_decisions(decisions)

    def revert(self, decision: Decision) -> None:
        from matcher.judgements import revert_decision

        revert_decision(decision)
