"""What starts a matching run, and what lower packages call without loading the algorithms."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from django.db.models import Q

from catalog import topics
from catalog.products.membership import Cause
from engines.runs.worklists import has_unscored, note_events
from feeds.importing.report import Joining
from feeds.reverts.followers import Follower
from jobs.models import Event
from matcher import names
from matcher.engine import ENGINE
from matcher.models import Judgement, OfferState, Question, Run
from matcher.work import new_offers
from reviews.services import DECIDED_TOPIC, follow_standing

if TYPE_CHECKING:
    from feeds.importing.rows.offer_rows import CleanRow

TOPICS = (topics.OFFERS_RESTOCKED, topics.PHOTOS_FETCHED, topics.GROUPS_IMPORTED, DECIDED_TOPIC)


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

    calling = [
        event
        for event in events
        if event.topic != topics.OFFERS_RESTOCKED or _note_withdrawals(event.payload["offer_ids"])
    ]
    note_events(ENGINE, calling)
    ENGINE.request_runs(calling)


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
    waiting = set(Run.waiting().values_list("status", flat=True))
    if has_unscored(ENGINE) or Run.Status.APPROVED in waiting:
        return True
    return (new_offers() if waiting else OfferState.objects.filter(grouped=False)).exists()


def has_reverts() -> bool:
    return Run.objects.filter(status=Run.Status.REVERTING).exists()


def revert_follower() -> Follower:
    from matcher.runs import reverted_imports

    return reverted_imports


def sales_talk() -> list[str]:
    from matcher.learned_words import learned_words

    return [each.word for each in learned_words(kind="sales_talk") or ()]


def likely_products(rows: Sequence["CleanRow"]) -> Iterable[Joining]:
    from matcher.lookup import previews

    return previews.likely_products(rows)
