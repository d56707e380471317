"""The queue of doubtful pairs. Every process registers it, so it imports the algorithms late."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

from django.utils.translation import gettext_lazy

from access.models import User
from catalog.products import membership
from catalog.products.choices import announce
from jobs.models import Event
from matcher import names
from matcher.review.missing import MISSING, Missing, unclear_decisions
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict
from reviews.stamps import Stamp
from reviews.summaries import Summary

T = TypeVar("T")


class MatchQueue:
    kind = names.QUEUE
    title = gettext_lazy("Same product?")
    verdicts = (
        Verdict(names.SAME, gettext_lazy("Same"), "s"),
        Verdict(names.DIFFERENT, gettext_lazy("Different"), "d"),
        Verdict(names.VARIANT, gettext_lazy("Variant"), "v", agrees_with=names.DIFFERENT),
        Verdict(names.UNCLEAR, gettext_lazy("Cannot tell"), "", abstains=True),
    )
    reasons = (
        (names.MIXED, gettext_lazy("Imported as one, but seem to differ")),
        (names.DOUBLE, gettext_lazy("Imported as two, but seem the same")),
        (names.DOUBTED, gettext_lazy("Merged automatically, but seem to differ")),
    )
    # Two answer more than the pair, which is all that a second curator would see, and one less.
    answered_once = (names.BY_HAND, names.REPLACE, names.UNCLEAR)
    template = "matcher/pair.html"
    desk_tools = "matcher/cannot_tell.html"
    missing = Missing.choices
    grid_size = 8
    lock = membership.LOCK

    def lock_around(self, offer_ids: Collection[int], work: Callable[[], T]) -> T:
        from matcher.store.neighbourhoods import lock_around

        return lock_around(offer_ids, work)

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from matcher.review.presentation import present_pair

        return present_pair(item)

    def present_screen(self, item: ReviewItem, curator: User) -> dict[str, Any] | None:
        from matcher.review.screens.presentation import present_screen

        return present_screen(item, curator)

    def settle_screen(
        self, item: ReviewItem, curator: User, rows: Sequence[str], seen: Mapping[int, Stamp]
    ) -> list[Decision]:
        from matcher.review.screens.settling import settle_screen

        return settle_screen(item=item, curator=curator, sent=rows, seen=seen)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from matcher.review.presentation import summarise_matches

        return summarise_matches(items)

    def word_answer(self, decision: Decision) -> str:
        """Empty for an answer that its verdict's label says well enough."""
        if decision.verdict == names.UNCLEAR:
            lacking = dict(Missing.choices).get(decision.detail.get(MISSING), "")
            return f"{gettext_lazy('Cannot tell')} → {lacking}"
        acts = {"merge": gettext_lazy("Merge by hand"), "split": gettext_lazy("Split by hand")}
        return str(acts.get(decision.detail.get(names.BY_HAND), ""))

    def surprising(self, decisions: Sequence[Decision]) -> list[Decision]:
        from matcher.review.answers.acts import surprising

        return surprising(decisions)

    def apply(self, decisions: Sequence[Decision]) -> None:
        from matcher.review.answers.judgements import apply_decisions
        from matcher.review.answers.unclear import apply_unclear

        if unclear := [each for each in decisions if each.verdict == names.UNCLEAR]:
            apply_unclear(unclear)
        if judged := [each for each in decisions if each.verdict != names.UNCLEAR]:
            apply_decisions(judged)
        _tell_families(decisions)

    def revert(self, decision: Decision) -> None:
        from matcher.review.answers.judgements import revert_decision
        from matcher.review.answers.unclear import revert_unclear

        (revert_unclear if decision.verdict == names.UNCLEAR else revert_decision)(decision)
        _tell_families([decision])


def _tell_families(decisions: Sequence[Decision]) -> None:
    variants = (each for each in decisions if each.verdict == names.VARIANT)
    announce(offer for each in variants for offer in each.item.offers)


def hear_of_offers(events: list[Event]) -> None:
    if unclear_decisions().exists():
        from matcher.review.answers.unclear import reopen_changed

        reopen_changed({offer for event in events for offer in event.payload["offer_ids"]})
