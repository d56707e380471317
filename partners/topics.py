"""What this package announces through the outbox."""

UPLOAD_FINISHED = "upload.finished"  # {"upload_id": ...}, whatever the outcome
APPEAL_DECIDED = "appeal.decided"  # {"seller_id": ..., "appeal": {...}}, as it stood then
