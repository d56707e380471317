"""The types of message, and their form."""

import json
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from partners.models import Webhook, WebhookDelivery

UPLOAD_FINISHED = "upload.finished"
OFFER_MATCHED = "offer.matched"
OFFER_MOVED = "offer.moved"
OFFER_FLAGGED = "offer.flagged"
APPEAL_DECIDED = "appeal.decided"
FEED_WARNING = "feed.warning"
TEST = "webhook.test"

EVENT_TYPES = (
    UPLOAD_FINISHED,
    OFFER_MATCHED,
    OFFER_MOVED,
    OFFER_FLAGGED,
    APPEAL_DECIDED,
    FEED_WARNING,
)


def compose(
    webhook: Webhook, event_type: str, data: dict[str, Any], at: datetime
) -> WebhookDelivery:
    """An unsaved delivery. Its body is fixed now, so that every attempt sends the same."""
    message = {"type": event_type, "timestamp": at, "data": data}
    body = json.dumps(message, cls=DjangoJSONEncoder, separators=(",", ":"))
    return WebhookDelivery(webhook=webhook, event_type=event_type, body=body)
