"""Finds a curator's next question, leases it to them, and has its queue present it."""

from collections.abc import Sequence
from typing import Any

from access.models import User
from common.errors import Refused
from common.wording import worded
from jobs.selectors import active_jobs
from reviews import leases, selectors, services, stamps
from reviews.filters import SINGLY, Filters
from reviews.models import ReviewItem
from reviews.registry import HasScreens, Moot, Queue


def next_question(
    queue: Queue, curator: User, filters: Filters, after: Sequence[int] = ()
) -> dict[str, Any]:
    """The context of the item's template or, with no item, why there is none."""
    kind = queue.kind
    while item := leases.lease_next(kind=kind, curator=curator, filters=filters, after=after):
        # Taken first, so that a change while the page is made counts as one after it.
        seen = stamps.stamps_of([item.pk])
        try:
            shown = _present(queue, item, curator, filters)
        except Moot:
            services.withdraw_item(item)
            continue
        except Refused as refusal:
            return {"item": None, "hindrance": worded(refusal)}
        if others := [each for each in shown.get("together", ()) if each.pk != item.pk]:
            leases.lease_together(
                kind=kind, items=others, curator=curator, filters=filters, ahead=True
            )
            seen |= stamps.stamps_of([each.pk for each in others])
        return {**shown, "item": item, "seen": stamps.as_text(seen)}
    return {
        "item": None,
        "leased_to_others": selectors.leased_to_others(kind, curator, filters),
        "worker_is_busy": active_jobs().exists(),
    }


def _present(queue: Queue, item: ReviewItem, curator: User, filters: Filters) -> dict[str, Any]:
    if isinstance(queue, HasScreens) and filters.view != SINGLY:
        return queue.present_screen(item, curator) or queue.present(item)
    return queue.present(item)
