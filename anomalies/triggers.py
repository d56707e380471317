"""What starts a search for anomalies."""

from anomalies import names
from anomalies.flags import refresh_flags
from anomalies.selectors import unassessed
from catalog import topics
from catalog.models import Offer
from jobs.models import Event
from jobs.services import request_job
from reviews.services import DECIDED_TOPIC

MODEL_TOPICS = ("model.activated", "model.resumed")
TOPICS = (topics.OFFERS_STORED, topics.POLICY_CHANGED, DECIDED_TOPIC, *MODEL_TOPICS)
KINDS = (names.QUEUE, names.CLASSIFIER, names.KIND_MODEL, names.WEIGHING_MODEL)
# Answers come every few seconds; one run takes in all that this wait collects.
SECONDS_FOR_MORE_ANSWERS = 15


def hear(events: list[Event]) -> None:
    ours = [event for event in events if _concerns_us(event)]
    if any(event.topic == topics.POLICY_CHANGED for event in ours):
        # The scores stand, so the queue need not wait for a run.
        refresh_flags()
    if ours:
        delay = SECONDS_FOR_MORE_ANSWERS if all(map(_is_answer, ours)) else 0
        request_job(kind=names.JOB, delay_seconds=delay)


def has_work() -> bool:
    return unassessed(Offer.objects.all()).exists()


def _concerns_us(event: Event) -> bool:
    if event.topic == topics.POLICY_CHANGED:
        return bool(event.payload["name"] == "flag_at")
    return event.topic == topics.OFFERS_STORED or event.payload.get("kind") in KINDS


def _is_answer(event: Event) -> bool:
    return event.topic == DECIDED_TOPIC or "by_curator" in event.payload
