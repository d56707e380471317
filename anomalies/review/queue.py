"""The queue of suspicious offers."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from django.utils.translation import gettext_lazy

from anomalies import names
from anomalies.models import Finding, Reason
from anomalies.review import rulings
from catalog.models import Offer
from catalog.products import membership
from jobs.locks import share_lock
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict
from reviews.summaries import Summary

T = TypeVar("T")


class AnomalyQueue:
    kind = names.QUEUE
    title = gettext_lazy("Does it belong?")
    verdicts = (
        Verdict(Finding.BELONGS.value, gettext_lazy("Belongs here"), "b"),
        Verdict(Finding.MOVE.value, gettext_lazy("Move"), ""),
        Verdict(Finding.WRONG_PHOTO.value, gettext_lazy("Wrong photo"), "f"),
        Verdict(Finding.WRONG_PRICE.value, gettext_lazy("Wrong price"), "p"),
        Verdict(Finding.REFERENCE.value, gettext_lazy("Make it a reference"), "e"),
    )
    reasons = Reason.choices
    template = "anomalies/offer.html"
    grid_tools = "anomalies/grid_move.html"
    # Choosing an example is a matter of taste.
    answered_once = (Finding.REFERENCE.value,)
    # Answers write to offers, as regrouping and imports do.
    lock = membership.LOCK

    def lock_around(self, offer_ids: Collection[int], work: Callable[[], T]) -> T:
        """An answer changes no offer but its own."""

        def with_rows(work: Callable[[], T]) -> T:
            offers = Offer.objects.filter(pk__in=offer_ids).order_by("pk")
            list(offers.select_for_update(no_key=True).values_list("pk"))
            return work()

        return share_lock(self.lock, work, with_rows=with_rows)

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from anomalies.review.presentation import present_offer

        return present_offer(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from anomalies.review.presentation import summarise_offers

        return summarise_offers(items)

    def apply(self, decisions: Sequence[Decision]) -> None:
        rulings.apply_decisions(decisions)

    def revert(self, decision: Decision) -> None:
        rulings.revert_decision(decision)
