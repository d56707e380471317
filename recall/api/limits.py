"""How much a request may hold. docs/storefront.md states the same limits."""

from catalog.limits import MEGABYTE

BODY_BYTES = 2 * MEGABYTE
EVENTS = 1_000
RESULTS = 100
VIEWED = 100
QUERY_LENGTH = 1_000
