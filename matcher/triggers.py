"""What starts a matching run."""

from django.db.models import Q

from catalog import topics
from catalog.models import Offer
from catalog.policies import pause
from catalog.products.membership import Cause
from feeds.reverts.followers import Follower
from jobs.models import Event
from jobs.services import request_job
from matcher import names
from matcher.models import Judgement, OfferState, Question, Run
from matcher.work import new_offers, request_fresh_run, unscored
from reviews.services import DECIDED_TOPIC, follow_standing

MODEL_TOPICS = ("model.activated", "model.resumed")
TOPICS = (
    topics.OFFERS_STORED,
    topics.OFFERS_RESTOCKED,
    topics.GROUPS_IMPORTED,
    topics.POLICY_CHANGED,
    topics.SELLER_STANDING_CHANGED,
    DECIDED_TOPIC,
    *MODEL_TOPICS,
)
# Answers come every few seconds; one retraining takes in all that this wait collects.
SECONDS_FOR_MORE_ANSWERS = 15


def hear(events: list[Event]) -> None:
    imported = [
        offer
        for event in events
        if event.topic == topics.GROUPS_IMPORTED
        for offer in event.payload["offer_ids"]
    ]
    if imported and Judgement.objects.exists():
        from matcher.grouping.regrouping import regroup

        # Decisions outrank an imported grouping, and must not wait for the next run to do so.
        regroup(offer_ids=imported, cause=Cause("import", "decisions kept"))

    for event in events:
        if event.topic == topics.SELLER_STANDING_CHANGED:
            _note_standing(event.payload["seller_id"])

    ours = (None, names.QUEUE, names.DECISION_MODEL)
    heard = [
        event
        for event in events
        if event.payload.get("kind") in ours
        and (
            event.topic != topics.OFFERS_RESTOCKED or _note_withdrawals(event.payload["offer_ids"])
        )
    ]
    if heard:
        answers = all(e.topic == DECIDED_TOPIC or "by_curator" in e.payload for e in heard)
        delay = SECONDS_FOR_MORE_ANSWERS if answers else 0
        request_job(kind=names.JOB, delay_seconds=delay)
    if any(e.topic == topics.OFFERS_STORED and "by_curator" not in e.payload for e in heard):
        request_fresh_run()


def _note_withdrawals(offer_ids: list[int]) -> int:
    """How many were withdrawn or listed again. Their questions change, and their scores do not."""
    states = OfferState.objects.filter(offer__in=offer_ids)
    gone = states.filter(withdrawn=False, offer__withdrawn_at__isnull=False)
    back = states.filter(withdrawn=True, offer__withdrawn_at=None)
    return gone.update(withdrawn=True, grouped=False) + back.update(withdrawn=False, grouped=False)


def _note_standing(seller_id: int) -> None:
    """The queue follows at once, and the products in the next run."""
    from matcher.review.questions.items import item_key

    theirs = Q(left__seller=seller_id) | Q(right__seller=seller_id)
    asked = Question.objects.filter(theirs, is_open=True).values_list("left", "right")
    follow_standing(kind=names.QUEUE, keys=[item_key(*pair) for pair in asked])
    OfferState.objects.filter(offer__seller=seller_id).update(grouped=False)


def has_work() -> bool:
    if pause.is_paused():
        return False
    waiting = set(Run.waiting().values_list("status", flat=True))
    if Run.Status.APPROVED in waiting or unscored(Offer.objects.all()).exists():
        return True
    return (new_offers() if waiting else OfferState.objects.filter(grouped=False)).exists()


def has_reverts() -> bool:
    return Run.objects.filter(status=Run.Status.REVERTING).exists()


def revert_follower() -> Follower:
    from matcher.runs import reverted_imports

    return reverted_imports
