"""How much a request may hold. docs/api.md states the same limits."""

from catalog.limits import MEGABYTE

BODY_BYTES = 10 * MEGABYTE
BATCH = 1_000
PAGE = 1_000
IDEMPOTENCY_KEY_LENGTH = 255
