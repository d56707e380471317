import base64
import secrets
import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from catalog.models import Offer, Seller
from common.wording import MessageField


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    """An address at which a seller wants to be told of these types of event."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    # None is the platform, which hears of every seller.
    seller = models.ForeignKey(Seller, models.CASCADE, null=True, related_name="webhooks")
    url = models.TextField()
    events = models.JSONField(default=list)
    # Unlike a key it cannot be hashed: every message is signed with it.
    secret = models.CharField(max_length=64, default=new_secret)
    active = models.BooleanField(default=True)
    disabled_reason = MessageField(blank=True)
    failing_since = models.DateTimeField(null=True, blank=True)
    # While its server is down, or has asked for a pause, none of its messages is tried.
    paused_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.url


class WebhookDelivery(models.Model):
    """One message for one webhook. Its public id is the `webhook-id` of every attempt."""

    class Status(models.TextChoices):
        PENDING = "pending", pgettext_lazy("delivery", "Pending")
        DELIVERED = "delivered", pgettext_lazy("delivery", "Delivered")
        FAILED = "failed", pgettext_lazy("delivery", "Failed")

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event_type = models.CharField(max_length=40)
    body = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    last_status_code = models.PositiveSmallIntegerField(null=True, blank=True)
    last_error = MessageField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    last_attempt_at = models.DateTimeField(null=True, blank=True)
    # Empty unless it is pending.
    next_attempt_at = models.DateTimeField(
        null=True, blank=True, default=timezone.now, db_index=True
    )

    class Meta:
        verbose_name_plural = "webhook deliveries"

    def __str__(self) -> str:
        return f"{self.event_type} ({self.status})"


class WithheldNews(models.Model):
    """An offer in shadow was regrouped, refiled or flagged, and its seller has yet to hear."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+", db_index=False)
    topic = models.CharField(max_length=50)
    # Of the product or category that it was in before.
    previous_key = models.BigIntegerField(null=True)

    class Meta:
        verbose_name_plural = "withheld news"
        constraints = (models.UniqueConstraint(fields=("offer", "topic"), name="withheld_once"),)

    def __str__(self) -> str:
        return f"{self.topic} of offer {self.offer_id}"


class WebhookAttempt(models.Model):
    """One request and how it ended. The body of the answer is never read."""

    delivery = models.ForeignKey(WebhookDelivery, models.CASCADE, related_name="log")
    status_code = models.PositiveSmallIntegerField(null=True, blank=True)
    error = MessageField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.error or str(self.status_code)
