"""How an appeal ends or opens again, and the news of it. Whoever calls holds `membership.LOCK`."""

from django.db import transaction
from django.utils import timezone

from catalog import topics
from catalog.products import membership
from jobs.locks import lock
from jobs.models import Event
from jobs.outbox import publish
from partners.appeals import cases
from partners.models import Appeal
from partners.names import APPEAL_DECIDED
from publishing.withheld import Shadow
from reviews.services import follow_standing, withdraw

TOPICS = (
    topics.OFFERS_STORED,
    topics.OFFERS_RESTOCKED,
    topics.PRODUCTS_CHANGED,
    topics.SELLER_STANDING_CHANGED,
)


def set_status(appeal: Appeal, status: Appeal.Status, outcome: str) -> None:
    appeal.status, appeal.outcome = status, outcome
    appeal.decided_at = None if status == Appeal.Status.OPEN else timezone.now()
    appeal.save()


def close_undecided(appeal: Appeal, reason: str) -> None:
    set_status(appeal, Appeal.Status.WITHDRAWN, reason)
    withdraw(kind=cases.QUEUE, keys=[str(appeal.pk)])


def announce(appeal: Appeal) -> None:
    """Tell the seller, now or when the offer goes live."""
    was_withheld, is_open = appeal.is_withheld, appeal.status == Appeal.Status.OPEN
    appeal.is_withheld = not is_open and bool(Shadow().offers([appeal.offer_id]))
    if appeal.is_withheld != was_withheld:
        appeal.save(update_fields=["is_withheld"])
    # An answer that nobody heard of is undone in silence.
    if appeal.is_withheld or (was_withheld and is_open):
        return
    told = {
        "id": str(appeal.public_id),
        "offer": appeal.offer.external_id,
        "kind": appeal.kind,
        "status": appeal.status,
        "outcome": appeal.outcome or None,
    }
    publish(APPEAL_DECIDED, {"seller_id": appeal.seller_id, "appeal": told})


@transaction.atomic
def close_if_moot(appeal_id: int) -> None:
    lock(membership.LOCK)
    appeal = cases.with_subjects(Appeal.objects.all()).get(pk=appeal_id)
    if appeal.status == Appeal.Status.OPEN and (reason := cases.why_moot(appeal)):
        close_undecided(appeal, reason)
        announce(appeal)


def hear(events: list[Event]) -> None:
    """Close what a change has made moot, so that the queue's count is of real work."""
    offer_ids = {pk for event in events for pk in event.payload.get("offer_ids", ())}
    product_ids = {pk for event in events for pk in event.payload.get("product_ids", ())}
    waiting = Appeal.objects.filter(status=Appeal.Status.OPEN)
    if sellers := {e.payload["seller_id"] for e in events if "seller_id" in e.payload}:
        theirs = waiting.filter(seller__in=sellers).values_list("pk", flat=True)
        follow_standing(kind=cases.QUEUE, keys=map(str, theirs))
    touched = [
        pk
        for pk, offer, product in waiting.values_list("pk", "offer", "offer__product")
        if offer in offer_ids or product in product_ids
    ]
    for appeal in cases.with_subjects(waiting.filter(pk__in=touched)):
        # Looked at first without the lock, which a long import may hold.
        if cases.why_moot(appeal):
            close_if_moot(appeal.pk)
