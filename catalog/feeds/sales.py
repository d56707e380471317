"""Whether a sale price is the price now."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache

from dateutil import parser
from django.utils import timezone

from catalog.text import quoted
from catalog.values import UnreadableError
from catalog.values.prices import read_price

COLUMNS = ("sale_price", "sale_price_effective_date", "sale_start", "sale_end")

# The stroke between two ISO dates, one of which may be left out, or a word between any two.
_BETWEEN = re.compile(r"\s(?:/|-|\u2013|to|a|até)\s|/(?=\s*[0-9]{4}-)|/$|,\s*(?=[0-9]{4}-)")
_YEAR_FIRST = re.compile(r"[0-9]{4}")
_WHOLE_DATE = re.compile(r"[0-9]+\W+\w+\W+[0-9]+|[A-Za-z]+\W+[0-9]+\W+[0-9]{4}|[0-9]{8}")
_LONGEST = 100


def apply_sale(values: dict[str, str], now: datetime) -> str | None:
    """Put a sale price in force in the place of the price. Returns a warning, if one is due."""
    sale, period, start, end = (values.pop(name, "") for name in COLUMNS)
    if not sale:
        return None
    try:
        amount, currency = read_price(sale, decimal_marks=".")
    except UnreadableError as error:
        if values.get("price"):
            return f"The sale price {quoted(sale)} {error}. It is left out."
        values["price"] = sale
        return None
    try:
        # Many shops write 0 for no sale.
        if not amount or not _in_force(period[:_LONGEST], start[:_LONGEST], end[:_LONGEST], now):
            return None
    except UnreadableError as error:
        dates = quoted(period or f"{start}/{end}", 60)
        return f"The sale's dates {dates} {error}. The sale price is left out."
    if not currency and not values.get("currency"):
        with suppress(UnreadableError):
            if currency := read_price(values.get("price", ""), decimal_marks=".").currency:
                values["currency"] = currency
    values["price"] = sale
    return None


@lru_cache(maxsize=1024)
def _in_force(period: str, start: str, end: str, now: datetime) -> bool:
    if period:
        ends = _BETWEEN.split(period)
        if len(ends) != 2:
            raise UnreadableError("are not a start and an end, such as 2025-11-01/2025-11-30")
        start, end = ends[0].strip(), ends[1].strip()
    verdicts = set()
    for day_first in (True, False):
        with suppress(ValueError, ArithmeticError):
            begun = not start or _moment(start, time.min, day_first) <= now
            over = bool(end) and _moment(end, time.max, day_first) < now
            verdicts.add(begun and not over)
    if len(verdicts) == 2:
        raise UnreadableError("may have the day or the month first: write them as 2025-11-30")
    if not verdicts:
        raise UnreadableError("are not dates such as 2025-11-30")
    return verdicts.pop()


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
