"""Undoing an answer of which the browser does not know whether it arrived."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import F

from access.models import User
from reviews import leases, selectors, services
from reviews.escalation import referrals
from reviews.models import Decision, ReviewItem, Skip
from reviews.stamps import Stamp, stamps_of


@transaction.atomic
def undo_unsaved(*, kind: str, seen: Mapping[int, Stamp], curator: User) -> list[Decision]:
    """Undo what the curator did with these items since they went out, and return the decisions.

    An answer that is still on its way will decide nothing. Safe to repeat.
    """
    services.lock_queue(kind)
    items = ReviewItem.objects.filter(kind=kind, pk__in=seen)
    given = selectors.given_at_desk(kind, curator).filter(item__in=seen).order_by("pk")
    arrived = next((each for each in given if each.pk > seen[each.item_id].latest_decision), None)
    if arrived:
        services.undo_decision(decision_id=arrived.pk, curator=curator)
        return list(selectors.given_with(arrived))
    unchanged = [pk for pk, stamp in stamps_of(seen).items() if stamp == seen[pk]]
    items.filter(pk__in=unchanged).update(cancellations=F("cancellations") + 1)
    step = selectors.last_step(kind, curator)
    if step and not isinstance(step, Decision) and step.item_id in seen:
        if isinstance(step, Skip):
            leases.undo_skip(item=items.get(pk=next(iter(seen))), curator=curator)
        else:
            referrals.undo_referral(item=step.item, curator=curator)
    return []
