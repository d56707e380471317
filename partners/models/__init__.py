from partners.models.idempotency import IdempotencyRecord
from partners.models.uploads import ColumnMapping, Upload, stored_name

__all__ = ["ColumnMapping", "IdempotencyRecord", "Upload", "stored_name"]
