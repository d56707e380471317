from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from partners.models import Webhook, WebhookDelivery

KEEP_DELIVERIES = timedelta(days=30)


def webhooks_of(seller_id: int | None) -> QuerySet[Webhook]:
    return Webhook.objects.filter(seller=seller_id).order_by("pk")


def deliveries_of(webhook: Webhook) -> QuerySet[WebhookDelivery]:
    """Newest first, each with its attempts as `log`."""
    return webhook.deliveries.defer("body").prefetch_related("log").order_by("-pk")


def due_deliveries() -> QuerySet[WebhookDelivery]:
    now = timezone.now()
    return WebhookDelivery.objects.filter(next_attempt_at__lte=now, webhook__paused_until__lte=now)


def old_deliveries(*, overdue_by: timedelta = timedelta()) -> QuerySet[WebhookDelivery]:
    before = timezone.now() - KEEP_DELIVERIES - overdue_by
    return WebhookDelivery.objects.filter(created_at__lt=before, next_attempt_at=None)


def has_work() -> bool:
    # Every run deletes what is old. For that alone, one run a day is enough.
    return due_deliveries().exists() or old_deliveries(overdue_by=timedelta(days=1)).exists()
