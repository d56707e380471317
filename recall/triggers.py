"""What starts a build of the tag network."""

from catalog import topics
from catalog.extent import is_large
from catalog.models import Offer
from engines.runs.worklists import ask_for_survey, note_events
from jobs.models import Event
from jobs.services import request_job
from recall import names
from recall.builds import restamp
from recall.engine import ENGINE
from recall.models import Build
from recall.work import Fingerprint
from reviews.services import DECIDED_TOPIC

TOPICS = (topics.PRODUCTS_CHANGED, topics.CATEGORIES_CHANGED, topics.IMPORT_REVERTED, DECIDED_TOPIC)
# Answers, merges, stock and a shopper's own events count at once, so a build can wait for more.
SECONDS_FOR_CHANGES = 60
SECONDS_FOR_EVENTS = 600


def hear(events: list[Event]) -> None:
    if any(event.topic == topics.POLICY_CHANGED for event in events):
        restamp()
    note_events(ENGINE, events)
    # A small catalog's build takes seconds, and a run's merges are the last word for now.
    merged = any(e.topic == topics.PRODUCTS_CHANGED and not ENGINE.is_answer(e) for e in events)
    if reverted := any(event.topic == topics.IMPORT_REVERTED for event in events):
        ask_for_survey(ENGINE)
    if (merged or reverted) and not is_large():
        request_build(0)
    else:
        request_build()


def request_build(delay_seconds: float = SECONDS_FOR_CHANGES) -> None:
    request_job(kind=names.JOB, delay_seconds=delay_seconds if Build.objects.exists() else 0)


def has_work() -> bool:
    found = (
        Offer.objects.exists()
        and not Build.objects.filter(fingerprint=Fingerprint.read().all).exists()
    )
    if found:
        ask_for_survey(ENGINE)
    return found
