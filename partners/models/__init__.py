from partners.models.appeals import Appeal
from partners.models.idempotency import IdempotencyRecord
from partners.models.webhooks import Webhook, WebhookAttempt, WebhookDelivery, WithheldNews

__all__ = [
    "Appeal",
    "IdempotencyRecord",
    "Webhook",
    "WebhookAttempt",
    "WebhookDelivery",
    "WithheldNews",
]
