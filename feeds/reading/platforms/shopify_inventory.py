"""Shopify's inventory export: only stock, in a row or a column for each location."""

import re
from collections.abc import Iterator

from common.messages import Message
from feeds.reading.fields import IGNORE
from feeds.reading.platforms.platform import Platform, own
from feeds.reading.platforms.products import Arranged, Products, Rows, unmarked
from feeds.reading.platforms.shopify import VariantIds, options_of
from feeds.tables import Row

_OPTIONS = [f"OPTION_{n}_VALUE" for n in (1, 2, 3)]
_HEADINGS = own(
    {
        "HANDLE": "handle",
        "id": "sku",
        "seller": "seller",
        "stock": "available not editable, available, on hand current, on hand",
        "COUNTED": "on hand new",
        **{name: name for name in _OPTIONS},
    },
)
_TELLING = {"location", "coo", "availablenoteditable", "onhandcurrent"}
_COUNT = re.compile(r"-?[0-9]{1,12}")


def _recognises(keys: set[str]) -> bool:
    is_priced = any("price" in key for key in keys)
    return {"handle", "sku", "option1value"} <= keys and bool(keys & _TELLING) and not is_priced


def _options(values: dict[str, str]) -> tuple[str, ...]:
    return tuple(text for _, text in options_of(values))


def _key(values: dict[str, str]) -> str:
    names = (values.get(name, "") for name in ("seller", "HANDLE", "id"))
    return "\n".join(("stock", *names, *_options(values)))


def _counts(values: dict[str, str]) -> list[str]:
    if "stock" in values or "COUNTED" in values:
        texts = [values.get("COUNTED") or values.get("stock", "")]
    else:
        texts = [
            text
            for name, text in values.items()
            if not name.isupper() and name not in ("id", "seller")
        ]
    return ["0" if text.lower() == "not stocked" else unmarked(text) for text in texts if text]


def _arrange(rows: Rows, products: Products) -> Arranged:
    for row in rows():
        if row.fault:
            continue
        known = products.get(key := _key(row.values))
        if not known and not row.values.get("id"):
            handle = f"without sku\n{row.values.get('HANDLE')}"
            products.put(handle, (products.get(handle) or 0) + 1)
        first, total = known or (row.number, "")
        for text in _counts(row.values):
            if not _COUNT.fullmatch(text):
                # Passed on as it is, for the import to judge.
                total = text
            elif _COUNT.fullmatch(total or "0"):
                total = str(int(total or 0) + int(text))
        products.put(key, (first, total))
    return lambda: _offers(rows(), products), []


def _offers(rows: Iterator[Row], products: Products) -> Iterator[Row]:
    ids = VariantIds()
    for row in rows:
        first, total = (row.number, "") if row.fault else products.get(_key(row.values))
        if first != row.number:
            continue
        handle = row.values.get("HANDLE", "")
        values = {name: row.values[name] for name in ("id", "seller") if name in row.values}
        offer = row._replace(values=values | ({"stock": total} if total else {}))
        is_alone = (products.get(f"without sku\n{handle}") or 0) < 2
        yield ids.name(offer, handle, _options(row.values), is_alone=is_alone)


PLATFORM = Platform(
    Message("Shopify inventory export"),
    _recognises,
    _HEADINGS,
    r"title$|option.name|hscode|coo$|location$",
    {"HANDLE": "id", "COUNTED": "stock", **dict.fromkeys(_OPTIONS, IGNORE)},
    arrange=_arrange,
    only_updates=Message(
        "Shopify's inventory export holds only stock, so it can only update prices and stock.",
        "only_updates",
    ),
)
