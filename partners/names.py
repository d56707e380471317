"""This package's jobs, and what it announces through the outbox."""

APPEAL_DECIDED = "appeal.decided"  # {"seller_id": ..., "appeal": {...}}, as it stood then

WEBHOOKS_JOB = "webhooks"
WITHHELD_JOB = "withheld-news"
# Going live is told at once. An offer that leaves shadow by itself can wait for others.
SECONDS_BETWEEN_RELEASES = 60
