"""Connects webhooks and appeals at start-up, without loading what sends requests."""

from django.utils.translation import gettext_lazy as _

from anomalies.names import FLAGGED_TOPIC
from catalog import topics
from jobs import outbox
from jobs.models import Event
from jobs.registry import register_job
from partners.appeals import outcomes
from partners.appeals.review import AppealQueue
from partners.topics import APPEAL_DECIDED, UPLOAD_FINISHED
from reviews.registry import register

WEBHOOKS_JOB = "webhooks"
_NEWS = (
    UPLOAD_FINISHED,
    topics.OFFERS_REGROUPED,
    topics.OFFERS_REFILED,
    FLAGGED_TOPIC,
    APPEAL_DECIDED,
)


def connect() -> None:
    register(AppealQueue())
    outbox.subscribe("appeals", outcomes.TOPICS, outcomes.hear)
    outbox.subscribe("webhooks", _NEWS, _hear_news)
    register_job(
        WEBHOOKS_JOB,
        handler="partners.webhooks.sending.send_due",
        label=_("Sending webhooks"),
        pending=_has_webhook_work,
    )


def _hear_news(events: list[Event]) -> None:
    from partners.webhooks.news import hear

    hear(events)


def _has_webhook_work() -> bool:
    from partners.webhooks.selectors import has_work

    return has_work()
