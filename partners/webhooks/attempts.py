"""One attempt at a delivery, and what follows from its answer."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from access.outbound import RequestFailed, post
from common.messages import Message, sentences
from jobs.locks import lock
from partners.models import Webhook, WebhookDelivery
from partners.webhooks.messages import TEST
from partners.webhooks.services import LOCK

SECONDS_TO_ANSWER = 10
# Between one attempt and the next: a little over a day in all.
WAITS = tuple(timedelta(minutes=count) for count in (0.25, 1, 5, 30, 120, 300, 480, 600))
LONG_FAILURE = timedelta(days=1)
# A server that is down is spared its other messages for so long at most, unless it asks for more.
LONGEST_PAUSE = timedelta(minutes=5)

Status = WebhookDelivery.Status


@dataclass(frozen=True)
class Answer:
    status_code: int | None
    error: str = ""
    retry_after: float | None = None

    @property
    def is_outage(self) -> bool:
        """Whether any other message would have fared alike."""
        code = self.status_code
        return code is None or code == HTTPStatus.TOO_MANY_REQUESTS or code > 500


def send(delivery: WebhookDelivery) -> Answer:
    """Touches no database, so any thread may call it."""
    now, message_id = timezone.now(), str(delivery.public_id)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(delivery.webhook.secret).sign(message_id, now, delivery.body),
    }
    try:
        code, retry_after = post(
            delivery.webhook.url,
            delivery.body.encode(),
            headers=headers,
            seconds=SECONDS_TO_ANSWER,
            private_hosts=settings.WEBHOOK_PRIVATE_HOSTS,
        )
    except RequestFailed as failure:
        return Answer(None, str(failure))
    if 200 <= code < 300:
        return Answer(code)
    error = Message("The server answered %(status)s.", "server_status", status=code)
    hint = Message("Redirects are not followed.") if 300 <= code < 400 else ""
    return Answer(code, sentences(error, hint), retry_after)


@transaction.atomic
def record(delivery_id: int, answer: Answer) -> None:
    lock(LOCK)
    deliveries = WebhookDelivery.objects.select_related("webhook").defer("body")
    delivery = deliveries.filter(pk=delivery_id).first()
    if delivery is None:  # its webhook was deleted during the request
        return
    now, webhook = timezone.now(), delivery.webhook
    delivery.log.create(status_code=answer.status_code, error=answer.error, created_at=now)
    delivery.attempts += 1
    delivery.last_status_code, delivery.last_error = answer.status_code, answer.error
    delivery.last_attempt_at, delivery.next_attempt_at = now, None
    webhook.paused_until = now  # which also sends it to the back of the line
    if answer.error:
        _note_failure(delivery, answer, now)
    else:
        delivery.status = Status.DELIVERED
        webhook.active, webhook.disabled_reason, webhook.failing_since = True, "", None
    delivery.save()
    webhook.save()
    if not webhook.active:
        waiting = webhook.deliveries.filter(status=Status.PENDING).exclude(event_type=TEST)
        waiting.update(
            status=Status.FAILED,
            next_attempt_at=None,
            last_error=Message("The webhook was switched off.", "webhook_off"),
        )


def _note_failure(delivery: WebhookDelivery, answer: Answer, now: datetime) -> None:
    webhook = delivery.webhook
    delivery.status = Status.FAILED
    webhook.failing_since = webhook.failing_since or now
    if answer.status_code == HTTPStatus.GONE:
        _switch_off(webhook, Message("Its server answered 410 Gone.", "server_gone"))
    elif now - max(webhook.failing_since, delivery.created_at) >= LONG_FAILURE:
        _switch_off(
            webhook,
            Message(
                "No message got through for a day. %(cause)s", "webhook_failing", cause=answer.error
            ),
        )
    elif delivery.event_type != TEST and delivery.attempts <= len(WAITS):
        asked = timedelta(seconds=min(answer.retry_after or 0, WAITS[-1].total_seconds()))
        wait = WAITS[delivery.attempts - 1]
        delivery.status, delivery.next_attempt_at = Status.PENDING, now + max(wait, asked)
        pause = min(wait, LONGEST_PAUSE) if answer.is_outage else timedelta()
        webhook.paused_until = now + max(pause, asked)


def _switch_off(webhook: Webhook, reason: str) -> None:
    webhook.active, webhook.disabled_reason = False, reason
