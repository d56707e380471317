"""The time of an event, however it is written."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

from dateutil import parser, tz
from django.utils import timezone

from catalog.text import quoted
from common.errors import Refused
from recall.models import MICROSECONDS

# Ages count back from the newest event, so one from next year would age all the others.
CLOCK_SKEW = timedelta(minutes=5)
# Anything earlier is a zero, a spreadsheet's day number or a slip.
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LONGEST = 100
_EXAMPLE = "Write it as 2024-05-31T14:30:00Z."
_NUMBER = re.compile(r"([0-9]+)(?:[.,]([0-9]+))?")
# By the digits of a Unix time: seconds, milliseconds or microseconds.
_UNITS = {9: MICROSECONDS, 10: MICROSECONDS, 12: 1_000, 13: 1_000, 15: 1, 16: 1}
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?![0-9])")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})(?![0-9])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# JavaScript's GMT-0300 is behind Greenwich, and dateutil would put it ahead.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-])|\(.*\)$")
_OTHER_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """In dates such as 31/05/2024. None if they do not tell, or disagree."""
    orders = set()
    for text in texts:
        if date := _YEAR_LAST.match(text):
            first, second = int(date[1]), int(date[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add(first > second)
    return orders.pop() if len(orders) == 1 else None


class Clock:
    """Reads the times of one file or request."""

    def __init__(self, *, day_first: bool | None = None) -> None:
        self._day_first = day_first
        self._zone = timezone.get_default_timezone()
        self._latest = timezone.now() + CLOCK_SKEW

    def read(self, text: str) -> int:
        """Microseconds since 1970. Raises Refused."""
        try:
            moment = self._moment(text)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=self._zone)
            early, late = moment < EARLIEST, moment > self._latest
        except (ArithmeticError, ValueError):
            raise Refused(f"The timestamp {quoted(text)} cannot be read. {_EXAMPLE}") from None
        if early:
            raise Refused(f"The timestamp {quoted(text)} is before {EARLIEST.year}.")
        if late:
            raise Refused(f"The timestamp {quoted(text)} is in the future.")
        return (moment - _EPOCH) // _MICROSECOND

    def _moment(self, text: str) -> datetime:
        if len(text) > _LONGEST:
            raise ValueError(text)
        if number := _NUMBER.fullmatch(text):
            return _from_digits(number[1], number[2] or "0")
        if date := _YEAR_FIRST.match(text):
            year, month, day = map(int, date.groups())
        elif date := _YEAR_LAST.match(text):
            year, month, day = self._in_order(date, text)
        elif _MONTH_NAME.search(text):
            return _spelled_out(text)
        else:
            return datetime.fromisoformat(text)
        in_order = f"{year:04}-{month:02}-{day:02}{text[date.end() :]}"
        try:
            return datetime.fromisoformat(in_order)
        except ValueError:
            # Checked first, because dateutil would swap an impossible month with the day.
            datetime.fromisoformat(in_order[:10])
            return _spelled_out(in_order)

    def _in_order(self, date: re.Match[str], text: str) -> tuple[int, int, int]:
        first, second, year = map(int, date.groups())
        day_first = first > second if max(first, second) > 12 else self._day_first
        if day_first is None and first != second:
            raise Refused(
                f"The timestamp {quoted(text)} may begin with the day or with the month. {_EXAMPLE}"
            )
        if len(date[3]) == 2:
            year += 1900 if year >= 70 else 2000
        return (year, second, first) if day_first else (year, first, second)


def _from_digits(whole: str, fraction: str) -> datetime:
    if len(whole) in (8, 14):
        return datetime.fromisoformat(f"{whole[:8]}T{whole[8:] or '00'}")
    if len(whole) not in _UNITS:
        raise ValueError(whole)
    return _EPOCH + int(Decimal(f"{whole}.{fraction}") * _UNITS[len(whole)]) * _MICROSECOND


def _spelled_out(text: str) -> datetime:
    plain = _ZONE_WORDS.sub("", text)
    one, other = (parser.parse(plain, default=each, tzinfos=_zone) for each in _OTHER_DEFAULTS)
    if one != other:  # a part of the date is missing
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(None, offset)
    if name:  # CST, for one, is three different zones
        raise ValueError(name)
    return None
