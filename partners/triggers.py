"""Connects webhooks and appeals at start-up, without loading what sends requests."""

from django.utils.translation import gettext_lazy as _

from anomalies.names import FLAGGED_TOPIC
from catalog import topics
from feeds.scheduled.warnings import FEED_WARNED
from feeds.uploads.services import UPLOAD_FINISHED
from jobs import outbox
from jobs.models import Event
from jobs.registry import register_job
from jobs.services import request_job
from partners.appeals import outcomes
from partners.appeals.review import AppealQueue
from partners.models import Appeal, WithheldNews
from partners.names import APPEAL_DECIDED, SECONDS_BETWEEN_RELEASES, WEBHOOKS_JOB, WITHHELD_JOB
from reviews.registry import register

_WAYS_OUT_OF_SHADOW = (
    topics.POLICY_CHANGED,
    topics.CATEGORIES_CHANGED,
    topics.OFFERS_STORED,
    topics.OFFERS_RESTOCKED,
    topics.PRODUCTS_CHANGED,
    topics.SELLER_STANDING_CHANGED,
)
_NEWS = (
    UPLOAD_FINISHED,
    topics.OFFERS_REGROUPED,
    topics.OFFERS_REFILED,
    FLAGGED_TOPIC,
    APPEAL_DECIDED,
    FEED_WARNED,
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
    outbox.subscribe(WITHHELD_JOB, _WAYS_OUT_OF_SHADOW, _request_release)
    register_job(
        WITHHELD_JOB,
        handler="partners.webhooks.withholding.release",
        label=_("Telling sellers what went live"),
    )


def _request_release(events: list[Event]) -> None:
    if WithheldNews.objects.exists() or Appeal.objects.filter(is_withheld=True).exists():
        is_switch = any(event.topic == topics.POLICY_CHANGED for event in events)
        request_job(kind=WITHHELD_JOB, delay_seconds=0 if is_switch else SECONDS_BETWEEN_RELEASES)


def _hear_news(events: list[Event]) -> None:
    from partners.webhooks.withholding import hear

    hear(events)


def _has_webhook_work() -> bool:
    from partners.webhooks.selectors import has_work

    return has_work()
