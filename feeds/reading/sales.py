"""When a sale price is the price."""

import re
from contextlib import suppress
from datetime import datetime, time
from functools import lru_cache
from math import ceil, floor, inf
from typing import NamedTuple

from catalog.text import quoted
from common.messages import Message
from feeds.tables import Row
from feeds.values import LEFT_OUT, UnreadableError, about_cell
from feeds.values.dates import read_moment
from feeds.values.prices import read_beside

COLUMNS = ("sale_price", "sale_price_effective_date", "sale_start", "sale_end")

# The stroke between two ISO dates, one of which may be left out, or a word between any two.
_BETWEEN = re.compile(r"\s(?:/|-|\u2013|to|a|até)\s|/(?=\s*[0-9]{4}-)|/$|,\s*(?=[0-9]{4}-)")
_LONGEST = 100
_AMBIGUOUS = Message("may have the day or the month first: write them as 2025-11-30")


class _Period(NamedTuple):
    """What is left of a sale. In Unix seconds; None for one that has begun, or has no end."""

    start: int | None
    end: int | None


def apply_sale(row: Row, now: datetime) -> Row:
    """Put a sale price in force in the place of the price, and say when that will change."""
    values = row.values
    sale, period, start, end = (values.pop(name, "") for name in COLUMNS)
    regular = values.get("price", "")
    if not sale:
        return row
    try:
        reduced = read_beside(sale, regular)
    except UnreadableError as error:
        if regular:
            return row.doubting(about_cell("sale_price", sale, error, LEFT_OUT))
        values["price"] = sale
        return row
    # Many shops write 0 for no sale.
    if not reduced.amount:
        return row
    dates = quoted(period or f"{start}/{end}", 60)
    try:
        left, is_sure = _remaining(period[:_LONGEST], start[:_LONGEST], end[:_LONGEST], now)
    except UnreadableError as error:
        return row.doubting(_about_dates(dates, str(error), Message("The sale price is left out.")))
    if not is_sure:
        row = row.doubting(
            _about_dates(dates, _AMBIGUOUS, Message("The sale holds where both agree."))
        )
    if left is None:
        return row
    with suppress(UnreadableError):
        usual = read_beside(regular, sale)
        is_comparable = len({usual.currency, reduced.currency} - {""}) < 2
        if is_comparable and usual.amount and reduced.amount >= usual.amount:
            return row.doubting(is_no_sale(sale) if reduced.amount > usual.amount else None)
        if usual.currency and not reduced.currency and not values.get("currency"):
            values["currency"] = usual.currency
    if left.start is None:
        values["price"] = sale
    steps = ((left.start, sale), (left.end, regular))
    later = tuple((at, price) for at, price in steps if at is not None)
    return row._replace(later_prices=later, lone_sale="" if regular else sale)


def is_no_sale(text: str) -> str:
    return about_cell(
        "sale_price", text, Message("is above the price", "sale_above_price"), LEFT_OUT
    )


def _about_dates(dates: str, finding: str, outcome: str) -> str:
    return Message(
        "The sale's dates %(dates)s %(finding)s. %(outcome)s",
        "sale_dates",
        dates=dates,
        finding=finding,
        outcome=outcome,
    )


@lru_cache(maxsize=1024)
def _remaining(period: str, start: str, end: str, now: datetime) -> tuple[_Period | None, bool]:
    """Also whether it is the same with the day first as with the month first."""
    if period:
        ends = _BETWEEN.split(period)
        if len(ends) != 2:
            raise UnreadableError(
                Message("are not a start and an end, such as 2025-11-01/2025-11-30")
            )
        start, end = ends[0].strip(), ends[1].strip()
    readings: set[tuple[float, float]] = set()
    present = now.timestamp()
    for day_first in (True, False):
        with suppress(ValueError, ArithmeticError):
            begins = ceil(read_moment(start, time.min, day_first).timestamp()) if start else -inf
            stops = floor(read_moment(end, time.max, day_first).timestamp()) + 1 if end else inf
            is_over = stops <= max(begins, present)
            readings.add((inf, -inf) if is_over else (max(begins, present), stops))
    if not readings:
        raise UnreadableError(Message("are not dates such as 2025-11-30"))
    if len({begins == present for begins, _ in readings}) == 2:
        raise UnreadableError(_AMBIGUOUS)
    begins, stops = max(r[0] for r in readings), min(r[1] for r in readings)
    if stops <= begins:
        return None, len(readings) == 1
    left = _Period(None if begins == present else int(begins), None if stops == inf else int(stops))
    return left, len(readings) == 1
