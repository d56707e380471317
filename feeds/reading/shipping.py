"""Google's shipping rates, of which the one for the whole of the marketplace's country counts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import get_territory_currencies
from django.conf import settings

from common.messages import Message
from feeds.reading.fields import heading_key
from feeds.values import UnreadableError
from feeds.values.numbers import TypedNumber
from feeds.values.prices import Price, read_beside

_NEXT_RATE = re.compile(r",(?=\s*\"?[A-Za-z]{0,2}:)")
_AMOUNT = re.compile(r"[0-9][0-9.,]*\s*[A-Za-z]{3}|[A-Za-z]{3}\s*[0-9][0-9.,]*|[0-9]+[.,][0-9]{2}")
_ORDER = re.compile(r"\(([^()]*:[^()]*)\)")
_AREAS = ("region", "postalcode", "locationid", "locationgroupname")
_TIMES = ("minhandlingtime", "maxhandlingtime", "mintransittime", "maxtransittime")
_OTHER_COUNTRY = Message(
    "No shipping rate is for this marketplace's country, so none is used.", "shipping_elsewhere"
)
_BY_PLACE = Message(
    "The shipping rates are for different places, so the highest is used.", "shipping_by_place"
)


class Rate(NamedTuple):
    country: str
    is_regional: bool
    price: str
    handling: int | None
    transit: int | None


def rate_of(parts: Mapping[str, str]) -> Rate:
    """From Google's sub-attributes, by their keys."""
    days = [
        int(text) if re.fullmatch("[0-9]{1,3}", text := parts.get(name, "")) else None
        for name in _TIMES
    ]
    handling, transit = (least if most is None else most for least, most in (days[:2], days[2:]))
    country, is_regional = parts.get("country", "").upper(), any(map(parts.get, _AREAS))
    return Rate(country, is_regional, parts.get("price", ""), handling, transit)


def read_rates(text: str, heading: str) -> Iterator[Rate]:
    """Of `US:CA:Ground:9.99 USD`, or in the order that a heading such as `shipping(a:b)` gives."""
    if isinstance(text, TypedNumber) or ":" not in text:
        yield rate_of({"price": text})
        return
    for written in _NEXT_RATE.split(text):
        parts = [part.strip(' "') for part in written.split(":")]
        order = _named_order(heading)
        yield rate_of(
            dict(
                zip(order if len(order) >= len(parts) else _usual_order(parts), parts, strict=False)
            )
        )


def choose_rate(rates: Sequence[Rate], currency: str) -> tuple[Rate | None, str | None]:
    """The rate, and what is doubtful about it. `currency` is the price's."""
    if settings.COUNTRY:
        rates = [rate for rate in rates if rate.country in ("", settings.COUNTRY)]
    if len(rates) < 2 and not any(rate.is_regional for rate in rates):
        return (rates[0], None) if rates else (None, _OTHER_COUNTRY)
    for fits in (
        lambda rate: _price(rate).currency in ("", currency),
        lambda rate: (currency or _price(rate).currency) in _currencies(rate.country),
        lambda rate: not rate.is_regional,
    ):
        rates = [*filter(fits, rates)] or rates
    # Within one country, a shopper can choose the cheapest service.
    ordered = sorted(rates, key=lambda rate: _price(rate).amount or Decimal())
    cheapest = {rate.country: rate for rate in reversed(ordered)}
    if ordered[0].is_regional:
        return ordered[-1], _BY_PLACE
    highest = max(cheapest.values(), key=ordered.index)
    return highest, None if _price(highest) == _price(ordered[0]) else _BY_PLACE


@lru_cache(maxsize=1024)
def _currencies(country: str) -> list[str]:
    return list(map(str, get_territory_currencies(country[:2])))


def _named_order(heading: str) -> list[str]:
    found = _ORDER.search(heading)
    return [*map(heading_key, found[1].split(":"))] if found else []


def _usual_order(parts: Sequence[str]) -> list[str]:
    amounts = [place for place, part in enumerate(parts) if _AMOUNT.fullmatch(part)]
    before = amounts[-1] if amounts else len(parts) - 1
    places = ["country", *_AREAS][: max(before - 1, 1)]
    return [*[*places, *["service"] * before][:before], "price", *_TIMES]


def _price(rate: Rate) -> Price:
    with suppress(UnreadableError):
        return read_beside(rate.price, "")
    return Price(None, "")
