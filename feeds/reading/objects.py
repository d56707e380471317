"""From an object, as JSON and XML give it, to a row."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils import timezone

from catalog import limits
from catalog.text import UNSTORABLE, one_line
from common.errors import Refused
from common.messages import Message
from feeds.reading.fields import FIELDS, add_attribute, heading_key, names_a_cost
from feeds.reading.finishing import fill_gaps, finish
from feeds.reading.layouts import Layout, lay_out
from feeds.reading.mapping import check_heading
from feeds.reading.platforms.platform import Platform
from feeds.reading.shipping import Rate, rate_of, read_rates
from feeds.tables import Row, refusals
from feeds.values.numbers import TypedNumber, number_text

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ATTRIBUTE_LISTS = {"attributes", "custom_attributes", "product_detail", "product_details"}
_FIRST_COUNTS = {"product_type", "gtin", "brand", "image_link", "STRUCTURED_TITLE"}
_JOINED_WITH = {"tags": "|", "additional_image_link": ",", "PHOTOS": ","}
_PRICES = {"price", "sale_price", "shipping_price"}
_VALUES = ("value", "option", "options")
_MAIN_PARTS = ("path", "name", "value", "content", "quantity")


class Item(NamedTuple):
    number: int
    content: Any
    fault: str | None = None
    # What its format has found out already, beside the values.
    row: Row | None = None


def rows_of_objects(objects: Iterable[Any]) -> Iterator[Row]:
    """Objects as in a JSON feed, numbered from 1. A row has only the keys that its object has."""
    return ObjectReader({}).rows(Item(*numbered) for numbered in enumerate(objects, 1))


class ObjectReader:
    def __init__(
        self,
        mapping: Mapping[str, str],
        platform: Platform | None = None,
        guessed: Mapping[str, str] | None = None,
    ) -> None:
        self._mapping, self._platform, self._guessed = mapping, platform, guessed or {}
        self._now = timezone.now()
        self._layout = lru_cache(maxsize=256)(self._lay_out)

    def rows(self, items: Iterable[Item]) -> Iterator[Row]:
        """A platform's rows are yet to be arranged and finished."""
        for count, item in enumerate(items, 1):
            if count > limits.ROWS:
                raise refusals.too_many_rows()
            row = item.row._replace(values={}) if item.row else Row(item.number, {})
            try:
                layout, rates = self._read(item, row.values)
            except Refused as refusal:
                name = UNSTORABLE.sub("\ufffd", row.values.get("id", ""))
                yield Row(item.number, {"id": name}, str(refusal))
                continue
            row = fill_gaps(row, layout)
            yield row if self._platform else finish(row, layout, self._now, rates=rates)

    def columns(self, item: Item) -> tuple[Layout, list[str]]:
        """What was understood of an item's keys, and the text of each."""
        content = _unwrapped(item)
        layout = self._layout(tuple(content))
        return layout, [UNSTORABLE.sub("", _sample(value)) for value in content.values()]

    def _lay_out(self, keys: tuple[str, ...]) -> Layout:
        if len(keys) > limits.COLUMNS:
            raise _too_many_fields()
        headings = [_WORD_START.sub("_", key) for key in keys]
        layout = lay_out(headings, self._mapping, platform=self._platform, guessed=self._guessed)
        layout.check()
        return layout._replace(headings=keys)

    def _read(self, item: Item, values: dict[str, str]) -> tuple[Layout, list[Rate]]:
        content = _unwrapped(item)
        layout = self._layout(tuple(content))
        nested = []
        rates: list[Rate] = []
        for name, value in zip(layout.names, content.values(), strict=True):
            if name and isinstance(value, dict | list):
                nested.append((name, value))
            elif name:
                values[name] = _text(value, 1)
        for name, value in nested:
            if name.startswith("SHIPPING"):
                rates += _rates(value)
            elif (field := layout.spares.get(name, name)) != name:
                spare: dict[str, str] = {}
                _add_nested(spare, field, value)
                values[name] = spare.get(field, "")
            else:
                _add_nested(values, name, value)
        if len(values) > limits.COLUMNS:
            raise _too_many_fields()
        if UNSTORABLE.search("".join([*values.values(), *(rate.price for rate in rates)])):
            raise Refused(
                Message("The row holds a NUL character, or half of a character.", "nul_character")
            )
        return layout, rates


def _too_many_fields() -> Refused:
    return Refused(
        Message("The row has more than %(most)s fields.", "too_many_columns", most=limits.COLUMNS)
    )


def _sample(value: Any) -> str:
    is_money = isinstance(value, dict) and any("currency" in key for key in value)
    return _money(value) if is_money else _text(value, 1)


def _unwrapped(item: Item) -> dict[str, Any]:
    content = item.content
    if not isinstance(content, dict):
        raise Refused(
            item.fault or Message("The row is not an object with named fields.", "not_an_object")
        )
    if len(content) == 1 and isinstance(inner := next(iter(content.values())), dict):
        content = inner
    # Google's APIs name a product twice, and the newer keeps its fields one level down.
    if "offerId" in content:
        content = {key: value for key, value in content.items() if key != "id"}
        for key in ("attributes", "productAttributes"):
            if isinstance(content.get(key), dict) and "title" in content[key]:
                content.pop("name", None)
                content |= content.pop(key)
    # WooCommerce's Store API counts in cents.
    prices = content.get("prices")
    if isinstance(prices, dict) and prices.get("currency_minor_unit") in range(5):
        cents = _text(prices.get("price"), 2)
        amount = (
            Decimal(cents).scaleb(-int(prices["currency_minor_unit"]))
            if cents.isdecimal()
            else cents
        )
        content = {key: value for key, value in content.items() if key != "prices"}
        content |= {"price": amount, "currency": prices.get("currency_code")}
    return content


def _add_nested(values: dict[str, str], name: str, value: Any) -> None:
    if name in ("id", "seller"):
        raise Refused(
            Message("The %(column)s is a list or an object, not text.", "not_text", column=name)
        )
    if name == "CATEGORIES" and isinstance(value, list):
        if values.get("product_type"):
            return
        name = "product_type"
    if name in _FIRST_COUNTS and isinstance(value, list):
        value = next(filter(None, value), None)
    if name == "sale_price_effective_date" and isinstance(value, dict):
        ends = _by_key(value)
        values["sale_start"], values["sale_end"] = (
            _text(ends.get(n), 2) for n in ("starttime", "endtime")
        )
    elif name in _PRICES and isinstance(value, dict):
        values[name] = _money(value)
    elif name in _ATTRIBUTE_LISTS:
        for key, text in _attributes(value):
            check_heading(one_line(key))
            add_attribute(values, key, text)
        if isinstance(value, list) and "ROLE" in values:
            chosen = (each.get("option") for each in value if isinstance(each, dict))
            values["OPTIONS"] = "\n".join(_text(option, 2) for option in chosen if option)
    elif name in FIELDS or name.isupper():
        parts = value if isinstance(value, list) else [value]
        texts = (_text(_main_part(part, name), 2) for part in parts)
        values[name] = _JOINED_WITH.get(name, "; ").join(filter(None, texts))
    else:
        values[name] = _text(value, 1)


def _by_key(value: dict[str, Any]) -> dict[str, Any]:
    return {heading_key(key): part for key, part in value.items()}


def _main_part(value: Any, field: str) -> Any:
    if not isinstance(value, dict):
        return value
    preferred = ("url", "src") if "image" in field or field == "PHOTOS" else _MAIN_PARTS
    return next((value[key] for key in preferred if key in value), value)


def _money(value: Any) -> str:
    if not isinstance(value, dict):
        return _text(value, 2)
    parts = _by_key(value)
    if re.fullmatch("-?[0-9]{1,20}", micros := _text(parts.get("amountmicros"), 2)):
        amount: str = number_text(Decimal(micros) / 1_000_000)
    elif keys := [key for key in ("value", "amount", "valor") if key in parts]:
        amount = _text(parts[keys[0]], 2)
    else:
        return _text(value, 1)
    currency = _text(parts.get("currency") or parts.get("currencycode") or parts.get("moeda"), 2)
    if not amount or not currency:
        return amount
    if not isinstance(amount, TypedNumber):
        return f"{amount} {currency}"
    padding = "0" if len(amount.partition(".")[2]) == 3 else ""
    return TypedNumber(f"{amount}{padding} {currency}")


def _rates(value: Any) -> Iterator[Rate]:
    for rate in value if isinstance(value, list) else [value]:
        if isinstance(rate, dict):
            parts = _by_key(rate)
            price = (
                _money(parts.get("price", rate))
                if parts.keys() & {"price", "value", "amount"}
                else ""
            )
            yield rate_of({key: _text(part, 2) for key, part in parts.items()} | {"price": price})
        elif text := _text(rate, 2):
            yield from read_rates(text, "")


def _attributes(value: Any) -> Iterator[tuple[str, str]]:
    """From `{"color": "red"}`, or from a list of names with their values."""
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict):
            yield "attributes", _text(value, 1)
            return
        parts = _by_key(entry)
        if {"attributename", "attributevalue"} <= parts.keys():
            yield _text(parts["attributename"], 2), _text(parts["attributevalue"], 2)
        elif "name" in parts and (keys := [key for key in _VALUES if key in parts]):
            # A list that variations choose from is no value.
            if not (parts.get("variation") is True and keys[0] == "options"):
                yield _text(parts["name"], 2), _text(parts[keys[0]], 2)
        else:
            yield from ((key, _text(part, 2)) for key, part in entry.items())


def _text(value: Any, depth: int) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Decimal):
        return number_text(Decimal(repr(value) if isinstance(value, float) else value))
    if depth >= limits.NESTING:
        raise refusals.too_deep()
    if isinstance(value, dict):
        # A cost may be a key, or the name beside a value.
        if (
            any(
                isinstance(name := value.get(key), str) and names_a_cost(name)
                for key in ("key", "name", "attribute_code")
            )
            and "value" in value
        ):
            return ""
        kept = ((key, part) for key, part in value.items() if not names_a_cost(key))
        return ", ".join(f"{key}: {_text(part, depth + 1)}" for key, part in kept)
    return ", ".join(filter(None, (_text(part, depth + 1) for part in value)))
