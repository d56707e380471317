"""Shopify's inventory export: only stock, in a row or a column for each location."""

import re
from collections.abc import Iterator

from feeds.reading.fields import ATTRIBUTE, IGNORE, vocabulary
from feeds.reading.platforms.product_rows import Platform, Products, unmarked
from feeds.tables import Row

_OPTIONS = [f"OPTION_{n}_VALUE" for n in (1, 2, 3)]
_HEADINGS = vocabulary(
    {
        "HANDLE": "handle",
        "id": "sku",
        "seller": "seller",
        "stock": "available not editable, available, on hand current, on hand",
        "COUNTED": "on hand new",
        IGNORE: "title, option1 name, option2 name, option3 name, hs code, coo, location",
        **{name: name for name in _OPTIONS},
    },
    first_rank=-100,
)
_TELLING = {"location", "coo", "availablenoteditable", "onhandcurrent"}
_COUNT = re.compile(r"-?[0-9]{1,12}")


def _recognises(keys: set[str]) -> bool:
    is_priced = any("price" in key for key in keys)
    return {"handle", "sku", "option1value"} <= keys and bool(keys & _TELLING) and not is_priced


def _claim(key: str) -> tuple[str, int]:
    return _HEADINGS.get(key, (ATTRIBUTE, 0))


def _variant(values: dict[str, str]) -> str:
    options = (unmarked(values.get(name, "")) for name in _OPTIONS)
    named = (text for text in options if text and text.lower() != "default title")
    return "/".join([values.get("HANDLE", ""), *named])


def _key(values: dict[str, str]) -> str:
    return (
        f"stock\n{values.get('seller', '')}\n{unmarked(values.get('id', '')) or _variant(values)}"
    )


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


def _survey(rows: Iterator[Row], products: Products) -> None:
    for row in rows:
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


def _offers(rows: Iterator[Row], products: Products) -> Iterator[Row]:
    for row in rows:
        first, total = (row.number, "") if row.fault else products.get(_key(row.values))
        if first != row.number:
            continue
        if not (name := unmarked(row.values.get("id", ""))):
            handle = row.values.get("HANDLE", "")
            several = (products.get(f"without sku\n{handle}") or 0) > 1
            name = _variant(row.values) if several else handle
        values = {"id": name, "stock": total} if total else {"id": name}
        if "seller" in row.values:
            values["seller"] = row.values["seller"]
        yield row._replace(values=values)


PLATFORM = Platform(
    "Shopify inventory export",
    _recognises,
    _claim,
    {"HANDLE": "id", "COUNTED": "stock", **dict.fromkeys(_OPTIONS, IGNORE)},
    _survey,
    _offers,
    only_updates="Shopify's inventory export holds only stock, so it needs the mode update.",
)
