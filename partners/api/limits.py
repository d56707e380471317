"""How much a request may hold. docs/sellers.md states the same numbers."""

from catalog.limits import MEGABYTE

BODY_BYTES = 10 * MEGABYTE
BATCH = 1_000
PAGE = 1_000
IDEMPOTENCY_KEY_LENGTH = 255
