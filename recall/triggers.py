"""What starts a build of the tag network."""

from catalog import topics
from catalog.models import Offer
from catalog.policies import pause
from jobs.models import Event
from jobs.services import request_job
from recall import names
from recall.models import Build
from recall.serving.builds import restamp
from reviews.services import DECIDED_TOPIC

TOPICS = (
    topics.OFFERS_STORED,
    topics.PRODUCTS_CHANGED,
    topics.POLICY_CHANGED,
    topics.CATEGORIES_CHANGED,
    topics.SELLER_STANDING_CHANGED,
    DECIDED_TOPIC,
    "model.activated",
    "model.resumed",
)
KINDS = (*names.QUEUES, names.VECTOR_MODEL, names.WEIGHTING_MODEL)
# Answers, merges, stock and a shopper's own events count at once, so a build can wait for more.
SECONDS_FOR_CHANGES = 60
SECONDS_FOR_EVENTS = 600


def hear(events: list[Event]) -> None:
    ours = [event for event in events if _concerns_us(event)]
    if any(event.topic == topics.POLICY_CHANGED for event in ours):
        restamp()
    if ours:
        request_build()


def request_build(delay_seconds: float = SECONDS_FOR_CHANGES) -> None:
    request_job(kind=names.JOB, delay_seconds=delay_seconds if Build.objects.exists() else 0)


def has_work() -> bool:
    from recall.work import Fingerprint

    if pause.is_paused():
        return False
    return (
        Offer.objects.exists()
        and not Build.objects.filter(fingerprint=Fingerprint.read().all).exists()
    )


def _concerns_us(event: Event) -> bool:
    if event.topic == topics.POLICY_CHANGED:
        return event.payload["name"] in ("edge_at", pause.POLICY)
    return event.payload.get("kind", names.TAG_QUEUE) in KINDS
