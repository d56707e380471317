"""Signed messages that tell a seller what became of its uploads, offers and appeals."""

from partners.webhooks.messages import EVENT_TYPES
from partners.webhooks.selectors import deliveries_of, webhooks_of
from partners.webhooks.services import create_webhook, delete_webhook, retry_delivery, send_test

__all__ = [
    "EVENT_TYPES",
    "create_webhook",
    "delete_webhook",
    "deliveries_of",
    "retry_delivery",
    "send_test",
    "webhooks_of",
]
