"""The catalog's tables, for `write_table`. Rows stream, oldest offer first."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from catalog.models import Offer
from catalog.text import tidy_amount
from common.bulk import BATCH_SIZE

ExportTable = tuple[Sequence[str], Iterator[Sequence[Any]]]


def offer_table() -> ExportTable:
    columns = (
        *("seller", "id", "title", "price", "currency", "gtin", "product_type"),
        *("availability", "withdrawn_at"),
    )
    stored = _offers(
        "title", "price", "currency", "gtin", "category__path", "available", "withdrawn_at"
    )
    rows = (
        (
            *(seller, name, title, _shown(price), currency or None, gtin or None, path),
            "in_stock" if available else "out_of_stock",
            withdrawn_at.isoformat(timespec="seconds") if withdrawn_at else None,
        )
        for seller, name, title, price, currency, gtin, path, available, withdrawn_at in stored
    )
    return columns, rows


def product_table() -> ExportTable:
    return ("seller", "id", "product"), _offers("product__public_id")


def _offers(*fields: str) -> Iterator[tuple[Any, ...]]:
    offers = Offer.objects.order_by("pk").values_list("seller__name", "external_id", *fields)
    return offers.iterator(chunk_size=BATCH_SIZE)


def _shown(price: Decimal | None) -> Decimal | None:
    return None if price is None else tidy_amount(price)
