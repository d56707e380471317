"""Whether an offer can be bought, from all that its seller says of that. No database here."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import lru_cache

from common.messages import Message
from feeds.values import UnreadableError
from feeds.values.dates import read_moment
from feeds.values.terms import is_count, is_inactive, read_availability

# They are kept apart from the stock, so that a file of stock alone leaves them in force.
SWITCHES = frozenset(("active", "backorders", "expiration_date"))
COLUMNS = SWITCHES | {"availability"}


def is_available(sent: Mapping[str, str], now: datetime) -> bool:
    if is_inactive(sent.get("active", "")) or has_expired(sent, now):
        return False
    stock = sent.get("availability", "")
    return _says_yes(stock) or (is_count(stock) and _says_yes(sent.get("backorders", "no")))


def has_expired(sent: Mapping[str, str], now: datetime) -> bool:
    return (end := expiry(sent)) is not None and end <= now


def expiry(sent: Mapping[str, str]) -> datetime | None:
    if "expiration_date" in sent:
        with suppress(UnreadableError):
            return read_expiry(sent["expiration_date"])
    return None


@lru_cache(maxsize=1024)
def read_expiry(text: str) -> datetime:
    """If day and month can be read both ways, the later date."""
    readings = []
    for day_first in (True, False):
        with suppress(ValueError, ArithmeticError):
            readings.append(read_moment(text[:100], time.max, day_first).astimezone(UTC))
    if not readings:
        raise UnreadableError(Message("is not a date such as 2025-11-30", "not_a_date"))
    return max(readings)


def _says_yes(text: str) -> bool:
    try:
        return read_availability(text)
    except UnreadableError:
        return False
