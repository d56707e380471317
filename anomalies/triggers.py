"""What starts a search for anomalies."""

from anomalies import names
from anomalies.models import Assessment
from anomalies.review.flags import refresh_flags
from anomalies.work import request_fresh_run, unscored
from catalog import topics
from catalog.models import Offer
from catalog.policies import pause
from common.bulk import batches
from jobs.models import Event
from jobs.services import request_job
from reviews.services import DECIDED_TOPIC

MODEL_TOPICS = ("model.activated", "model.resumed")
TOPICS = (
    topics.OFFERS_STORED,
    topics.OFFERS_RESTOCKED,
    topics.PRODUCTS_CHANGED,
    topics.POLICY_CHANGED,
    topics.CATEGORIES_CHANGED,
    topics.SELLER_STANDING_CHANGED,
    DECIDED_TOPIC,
    *MODEL_TOPICS,
)
KINDS = (names.QUEUE, names.CLASSIFIER)
# Answers come every few seconds; one run takes in all that this wait collects.
SECONDS_FOR_MORE_ANSWERS = 15


def hear(events: list[Event]) -> None:
    ours = [event for event in events if _concerns_us(event)]
    for event in events:
        if event.topic == topics.SELLER_STANDING_CHANGED:
            _note_standing(event.payload["seller_id"])
    regrouped = [pk for event in events for pk in event.payload.get("product_ids", ())]
    if sum(_expire_prices(batch) for batch in batches(regrouped)):
        request_job(kind=names.JOB, delay_seconds=SECONDS_FOR_MORE_ANSWERS)
    if any(event.topic == topics.POLICY_CHANGED for event in ours):
        # The scores stand, so the queue need not wait for a run.
        refresh_flags()
    elif restocked := _restocked(events):
        # They may have been withdrawn, or listed again.
        refresh_flags(restocked)
    if ours:
        delay = SECONDS_FOR_MORE_ANSWERS if all(map(_is_answer, ours)) else 0
        request_job(kind=names.JOB, delay_seconds=delay)
    if any(event.topic == topics.OFFERS_STORED and not _is_answer(event) for event in ours):
        request_fresh_run()


def _expire_prices(product_ids: list[int]) -> int:
    """A price is judged against its product's, so it is judged again when the product changes."""
    priced = Assessment.objects.filter(offer__product__in=product_ids, offer__price__gt=0)
    return priced.update(scored_under="")


def _note_standing(seller_id: int) -> None:
    """Its flags go or come back, and the prices beside its own are judged again."""
    offers = Offer.objects.filter(seller=seller_id)
    refresh_flags(offers.values_list("pk", flat=True))
    for batch in batches(set(offers.values_list("product", flat=True))):
        _expire_prices(batch)
    request_job(kind=names.JOB)


def _restocked(events: list[Event]) -> list[int]:
    restocked = (e.payload["offer_ids"] for e in events if e.topic == topics.OFFERS_RESTOCKED)
    return [pk for offers in restocked for pk in offers]


def has_work() -> bool:
    return not pause.is_paused() and unscored(Offer.objects.all()).exists()


def _concerns_us(event: Event) -> bool:
    if event.topic == topics.POLICY_CHANGED:
        return event.payload["name"] in ("flag_at", pause.POLICY)
    changes = (topics.OFFERS_STORED, topics.CATEGORIES_CHANGED)
    return event.topic in changes or event.payload.get("kind") in KINDS


def _is_answer(event: Event) -> bool:
    return event.topic == DECIDED_TOPIC or "by_curator" in event.payload
