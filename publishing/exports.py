"""The published catalog, for `write_table`."""

import json
from collections.abc import Iterator
from typing import Any

from catalog.exports import ExportTable
from publishing.feed import records_at
from publishing.records import FIELDS, Record

_TERMS = ("price", "currency", "available", "condition", "shipping_price", "delivery_days")
_SHARED = ("redirect_to", "title", "photo", "description", "brand")
_FLAT_COLUMNS = (
    *("seller", "id", "product", "redirect_to", "title", "product_type", "category_id", "photo"),
    *("is_best_offer", *_TERMS),
    *("description", "brand", "gtins", "attributes", "photos", "family", "family_axes"),
)


def record_table(cursor: str) -> ExportTable:
    """The snapshot's own records, for a format that can nest."""
    return FIELDS, ([record[name] for name in FIELDS] for record in records_at(cursor))


def flat_table(cursor: str) -> ExportTable:
    """A row for each offer and each redirect."""
    rows = (row for record in records_at(cursor) for row in _flattened(record))
    return _FLAT_COLUMNS, ([_cell(row.get(name)) for name in _FLAT_COLUMNS] for row in rows)


def _flattened(record: Record) -> Iterator[Record]:
    category, family = record["category"] or {}, record["family"] or {}
    shared = {name: record[name] for name in _SHARED} | {
        "product": record["id"],
        "product_type": category.get("path"),
        "category_id": category.get("id"),
        "gtins": "|".join(record["gtins"]) or None,
        "attributes": _as_json(record["attributes"]),
        "photos": "|".join(record["photos"]) or None,
        "family": family.get("id"),
        "family_axes": _as_json(family.get("axes")),
    }
    if not record["offers"]:
        yield shared
    for offer in record["offers"]:
        yield shared | offer | {"is_best_offer": offer == record["best_offer"]}


def _as_json(values: dict[str, str] | None) -> str | None:
    return json.dumps(values, ensure_ascii=False, sort_keys=True) if values else None


def _cell(value: Any) -> Any:
    return int(value) if isinstance(value, bool) else value
