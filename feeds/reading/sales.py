"""When a sale price is the price."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from math import ceil, floor, inf
from typing import NamedTuple

from dateutil import parser
from django.utils import timezone

from catalog.text import quoted
from feeds.values import UnreadableError
from feeds.values.prices import read_price

COLUMNS = ("sale_price", "sale_price_effective_date", "sale_start", "sale_end")

# The stroke between two ISO dates, one of which may be left out, or a word between any two.
_BETWEEN = re.compile(r"\s(?:/|-|\u2013|to|a|até)\s|/(?=\s*[0-9]{4}-)|/$|,\s*(?=[0-9]{4}-)")
_YEAR_FIRST = re.compile(r"[0-9]{4}")
_WHOLE_DATE = re.compile(r"[0-9]+\W+\w+\W+[0-9]+|[A-Za-z]+\W+[0-9]+\W+[0-9]{4}|[0-9]{8}")
_LONGEST = 100
_AMBIGUOUS = "may have the day or the month first: write them as 2025-11-30"


class Outcome(NamedTuple):
    warning: str | None = None
    # As in Row. An empty price is the regular one, which this row does not state.
    later_prices: tuple[tuple[int, str], ...] = ()


class _Period(NamedTuple):
    """What is left of a sale. In Unix seconds; None for one that has begun, or has no end."""

    start: int | None
    end: int | None


def apply_sale(values: dict[str, str], now: datetime) -> Outcome:
    """Put a sale price in force in the place of the price, and say when that will change."""
    sale, period, start, end = (values.pop(name, "") for name in COLUMNS)
    regular = values.get("price", "")
    if not sale:
        return Outcome()
    try:
        amount, currency = read_price(sale, decimal_marks=".")
    except UnreadableError as error:
        if regular:
            return Outcome(f"The sale price {quoted(sale)} {error}. It is left out.")
        values["price"] = sale
        return Outcome()
    # Many shops write 0 for no sale.
    if not amount:
        return Outcome()
    dates = f"The sale's dates {quoted(period or f'{start}/{end}', 60)}"
    try:
        left, is_sure = _remaining(period[:_LONGEST], start[:_LONGEST], end[:_LONGEST], now)
    except UnreadableError as error:
        return Outcome(f"{dates} {error}. The sale price is left out.")
    warning = None if is_sure else f"{dates} {_AMBIGUOUS}. The sale holds where both agree."
    if left is None:
        return Outcome(warning)
    if not currency and not values.get("currency"):
        with suppress(UnreadableError):
            if currency := read_price(regular, decimal_marks=".").currency:
                values["currency"] = currency
    if left.start is None:
        values["price"] = sale
    steps = ((left.start, sale), (left.end, regular))
    return Outcome(warning, tuple((at, price) for at, price in steps if at is not None))


@lru_cache(maxsize=1024)
def _remaining(period: str, start: str, end: str, now: datetime) -> tuple[_Period | None, bool]:
    """Also whether it is the same with the day first as with the month first."""
    if period:
        ends = _BETWEEN.split(period)
        if len(ends) != 2:
            raise UnreadableError("are not a start and an end, such as 2025-11-01/2025-11-30")
        start, end = ends[0].strip(), ends[1].strip()
    readings: set[tuple[float, float]] = set()
    present = now.timestamp()
    for day_first in (True, False):
        with suppress(ValueError, ArithmeticError):
            begins = ceil(_moment(start, time.min, day_first).timestamp()) if start else -inf
            stops = floor(_moment(end, time.max, day_first).timestamp()) + 1 if end else inf
            is_over = stops <= max(begins, present)
            readings.add((inf, -inf) if is_over else (max(begins, present), stops))
    if not readings:
        raise UnreadableError("are not dates such as 2025-11-30")
    if len({begins == present for begins, _ in readings}) == 2:
        raise UnreadableError(_AMBIGUOUS)
    begins, stops = max(r[0] for r in readings), min(r[1] for r in readings)
    if stops <= begins:
        return None, len(readings) == 1
    left = _Period(None if begins == present else int(begins), None if stops == inf else int(stops))
    return left, len(readings) == 1


def _moment(text: str, otherwise: time, day_first: bool) -> datetime:
    """Raises ValueError unless the text is a date in that order. A bare date gets `otherwise`."""
    if not _WHOLE_DATE.match(text):
        raise ValueError(text)
    year_first = bool(_YEAR_FIRST.match(text))
    default = datetime.combine(date.min, time.min if ":" in text else otherwise)
    moment = parser.parse(
        text.replace("T24:00", "T23:59"),
        default=default,
        dayfirst=day_first and not year_first,
        tzinfos=lambda name, offset: offset,
    )
    # The parser swaps day and month where only that makes a date.
    first = re.match(r"([0-9]{1,2})[/.-][0-9]", text)
    if first and int(first[1]) != (moment.day if day_first else moment.month):
        raise ValueError(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.get_default_timezone())
