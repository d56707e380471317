"""Whether the catalog is too large to read for a page or a routine check."""

import time
from collections.abc import Callable

from django.db.models import Max

from catalog.models import Offer
from catalog.selectors import unfinished_imports

# docs/operations.md states these.
LARGE_FROM = 50_000
SECONDS_BETWEEN_SCANS = 300


def last_offer() -> int:
    return Offer.objects.aggregate(last=Max("pk"))["last"] or 0


def is_large() -> bool:
    return last_offer() >= LARGE_FROM


def sparingly(has_work: Callable[[], bool]) -> Callable[[], bool]:
    """For an engine's `pending`, which reads every offer only to find work whose event was lost."""
    not_before = 0.0

    def pending() -> bool:
        nonlocal not_before
        # A run that began now would learn from half a file.
        if unfinished_imports().exists():
            return False
        if not is_large():
            return has_work()
        if time.monotonic() < not_before:
            return False
        if not (found := has_work()):
            not_before = time.monotonic() + SECONDS_BETWEEN_SCANS
        return found

    return pending
