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
from feeds.reading.fields import FIELDS, add_attribute, heading_key
from feeds.reading.finishing import finish
from feeds.reading.layouts import Layout, lay_out
from feeds.reading.mapping import check_heading
from feeds.tables import Row
from feeds.values.numbers import TypedNumber, number_text

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ATTRIBUTE_LISTS = {"attributes", "custom_attributes", "product_detail", "product_details"}
_FIRST_COUNTS = {"product_type", "gtin", "brand", "image_link", "SHIPPING"}
_JOINED_WITH = {"tags": "|", "additional_image_link": ",", "PHOTOS": ","}
_PRICES = {"price", "sale_price", "shipping_price"}
_MAIN_PARTS = ("path", "name", "value", "content", "quantity")


class Item(NamedTuple):
    number: int
    content: Any
    fault: str | None = None


def rows_of_objects(objects: Iterable[Any]) -> Iterator[Row]:
    """Objects as in a JSON feed, numbered from 1. A row has only the keys that its object has."""
    return ObjectReader({}).rows(Item(*numbered) for numbered in enumerate(objects, 1))


class ObjectReader:
    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._mapping = mapping
        self._now = timezone.now()
        self._layout = lru_cache(maxsize=256)(self._lay_out)

    def rows(self, items: Iterable[Item]) -> Iterator[Row]:
        for count, item in enumerate(items, 1):
            if count > limits.ROWS:
                raise Refused(f"The file has more than {limits.ROWS:,} rows. Send it in parts.")
            values: dict[str, str] = {}
            try:
                self._read(item, values)
            except Refused as refusal:
                name = UNSTORABLE.sub("\ufffd", values.get("id", ""))
                yield Row(item.number, {"id": name}, str(refusal))
            else:
                yield finish(Row(item.number, values, None), self._now)

    def columns(self, item: Item) -> tuple[Layout, list[str]]:
        """What was understood of an item's keys, and the text of each."""
        content = _unwrapped(item)
        layout = self._layout(tuple(content))
        return layout, [UNSTORABLE.sub("", _text(value, 1)) for value in content.values()]

    def _lay_out(self, keys: tuple[str, ...]) -> Layout:
        if len(keys) > limits.COLUMNS:
            raise Refused(f"The row has more than {limits.COLUMNS} fields.")
        layout = lay_out([_WORD_START.sub("_", key) for key in keys], self._mapping)
        layout.check()
        return layout._replace(headings=keys)

    def _read(self, item: Item, values: dict[str, str]) -> None:
        content = _unwrapped(item)
        layout = self._layout(tuple(content))
        nested = []
        for name, value in zip(layout.names, content.values(), strict=True):
            if name and isinstance(value, dict | list):
                nested.append((name, value))
            elif name:
                values[name] = _text(value, 1)
        for name, value in nested:
            _add_nested(values, name, value)
        if layout.currency and not values.get("currency"):
            values["currency"] = layout.currency
        if len(values) > limits.COLUMNS:
            raise Refused(f"The row has more than {limits.COLUMNS} fields.")
        if UNSTORABLE.search("".join(values.values())):
            raise Refused("The row holds a NUL character, or half of a character.")


def _unwrapped(item: Item) -> dict[str, Any]:
    content = item.content
    if not isinstance(content, dict):
        raise Refused(item.fault or "The row is not an object with named fields.")
    if len(content) == 1 and isinstance(inner := next(iter(content.values())), dict):
        content = inner
    # Google's APIs name a product twice, and the newer keeps its fields one level down.
    if "offerId" in content:
        content = {key: value for key, value in content.items() if key != "id"}
        for key in ("attributes", "productAttributes"):
            if isinstance(content.get(key), dict) and "title" in content[key]:
                content.pop("name", None)
                content |= content.pop(key)
    return content


def _add_nested(values: dict[str, str], name: str, value: Any) -> None:
    if name in ("id", "seller"):
        raise Refused(f"The {name} is a list or an object, not text.")
    if name == "CATEGORIES" and isinstance(value, list):
        if values.get("product_type"):
            return
        name = "product_type"
    if name in _FIRST_COUNTS and isinstance(value, list):
        value = next(filter(None, value), None)
    if name == "SHIPPING" and isinstance(value, dict):
        _add_shipping(values, value)
    elif name in _PRICES and isinstance(value, dict):
        values[name] = _money(value)
    elif name in _ATTRIBUTE_LISTS:
        for key, text in _attributes(value):
            check_heading(one_line(key))
            add_attribute(values, key, text)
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


def _add_shipping(values: dict[str, str], rate: dict[str, Any]) -> None:
    parts = _by_key(rate)
    if parts.keys() & {"price", "value", "amount"}:
        values.setdefault("shipping_price", _money(parts.get("price", rate)))
    handling, transit = (_text(parts.get(f"max{leg}time"), 2) for leg in ("handling", "transit"))
    if re.fullmatch("[0-9]{0,3}:[0-9]{1,3}", f"{handling}:{transit}"):
        values.setdefault("delivery_days", str(int(handling or 0) + int(transit)))


def _attributes(value: Any) -> Iterator[tuple[str, str]]:
    """From `{"color": "red"}`, or from a list of names with their values."""
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict):
            yield "attributes", _text(value, 1)
            return
        parts = _by_key(entry)
        if {"attributename", "attributevalue"} <= parts.keys():
            yield _text(parts["attributename"], 2), _text(parts["attributevalue"], 2)
        elif {"name", "value"} <= parts.keys():
            yield _text(parts["name"], 2), _text(parts["value"], 2)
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
        raise Refused(f"The row is nested more than {limits.NESTING} levels deep.")
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(part, depth + 1)}" for key, part in value.items())
    return ", ".join(filter(None, (_text(part, depth + 1) for part in value)))
