"""What a seller does with its webhooks."""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from access.outbound import RequestFailed, check_address
from catalog.text import quoted
from common.errors import Refused
from jobs.locks import lock
from jobs.services import request_job
from partners.models import Webhook, WebhookDelivery
from partners.names import WEBHOOKS_JOB
from partners.webhooks.messages import EVENT_TYPES, TEST, compose
from partners.webhooks.selectors import webhooks_of

MOST_WEBHOOKS = 10
# Taken by whatever writes webhooks or deliveries, and never held during a request.
LOCK = "partners.webhooks"


def create_webhook(
    *, seller_id: int | None, url: str, events: Iterable[str] | None = None
) -> Webhook:
    """Without `events`, it is told of every type."""
    url, chosen = _checked_url(url), _checked_events(events)
    with transaction.atomic():
        lock(LOCK)
        if webhooks_of(seller_id).count() >= MOST_WEBHOOKS:
            raise Refused(
                gettext("A seller can have %(most)s webhooks. Delete one first.")
                % {"most": MOST_WEBHOOKS}
            )
        return Webhook.objects.create(seller_id=seller_id, url=url, events=chosen)


@transaction.atomic
def delete_webhook(webhook: Webhook) -> None:
    lock(LOCK)
    WebhookDelivery.objects.filter(webhook=webhook).only("pk").delete()
    Webhook.objects.filter(pk=webhook.pk).delete()


@transaction.atomic
def send_test(webhook: Webhook) -> WebhookDelivery:
    """Queue a test, which is tried once. If it arrives, a webhook that is off is on again."""
    _end_pause(webhook.pk)
    tests = webhook.deliveries.filter(event_type=TEST, status=WebhookDelivery.Status.PENDING)
    delivery = tests.first() or compose(webhook, TEST, {}, timezone.now())
    delivery.save()
    request_job(kind=WEBHOOKS_JOB)
    return delivery


@transaction.atomic
def retry_delivery(delivery: WebhookDelivery) -> WebhookDelivery:
    """Have the message sent now, under the id that it had."""
    _end_pause(delivery.webhook_id)
    if not Webhook.objects.filter(pk=delivery.webhook_id, active=True).exists():
        raise Refused(
            gettext("This webhook is switched off. Send it a test to switch it on again.")
        )
    delivery.status, delivery.next_attempt_at = WebhookDelivery.Status.PENDING, timezone.now()
    delivery.save(update_fields=["status", "next_attempt_at"])
    request_job(kind=WEBHOOKS_JOB)
    return delivery


def _end_pause(webhook_id: int) -> None:
    lock(LOCK)
    if not Webhook.objects.filter(pk=webhook_id).update(paused_until=timezone.now()):
        raise Refused(gettext("This webhook has been deleted."))


def _checked_url(url: str) -> str:
    url = url.strip()
    try:
        check_address(url, private_hosts=settings.WEBHOOK_PRIVATE_HOSTS)
    except RequestFailed as failure:
        raise Refused(str(failure)) from None
    return url


def _checked_events(events: Iterable[str] | None) -> list[str]:
    chosen = set(EVENT_TYPES if events is None else events)
    known = ", ".join(EVENT_TYPES)
    if unknown := chosen.difference(EVENT_TYPES):
        raise Refused(
            gettext("There is no event %(name)s. Choose from %(known)s.")
            % {"name": quoted(min(unknown)), "known": known}
        )
    if not chosen:
        raise Refused(gettext("Choose at least one event of %(known)s.") % {"known": known})
    return [name for name in EVENT_TYPES if name in chosen]
