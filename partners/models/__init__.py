from partners.models.appeals import Appeal
from partners.models.idempotency import IdempotencyRecord
from partners.models.uploads import ColumnMapping, Upload, stored_name
from partners.models.webhooks import Webhook, WebhookAttempt, WebhookDelivery, WithheldNews

__all__ = [
    "Appeal",
    "ColumnMapping",
    "IdempotencyRecord",
    "Upload",
    "Webhook",
    "WebhookAttempt",
    "WebhookDelivery",
    "WithheldNews",
    "stored_name",
]
