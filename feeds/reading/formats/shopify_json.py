"""Shopify's products as JSON: each nested variant is an offer, as in the CSV export."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from feeds.reading.objects import Item
from feeds.reading.platforms.shopify import VariantIds, offers_of_product
from feeds.tables import Row
from feeds.values.numbers import number_text

_OF_THE_PRODUCT = {
    **{"title": "title", "body_html": "description", "vendor": "brand", "tags": "tags"},
    **{"product_type": "product_type", "status": "STATUS", "seller": "seller"},
}
_OF_A_VARIANT = {
    **{"price": "price", "barcode": "gtin", "inventory_quantity": "stock"},
    **{"inventory_management": "TRACKER", "inventory_policy": "POLICY"},
    **{f"option{n}": f"OPTION_{n}_VALUE" for n in (1, 2, 3)},
}


def by_variant(items: Iterator[Item]) -> Iterator[Item]:
    """Other items pass as they are."""
    ids = VariantIds()
    for item in items:
        rows = _rows(item.content) if _is_product(item.content) else ()
        if rows and (offers := offers_of_product([Row(item.number, each) for each in rows], ids)):
            yield from (Item(item.number, offer.values, row=offer) for offer in offers)
        else:
            yield item


def _is_product(content: Any) -> bool:
    return (
        isinstance(content, dict)
        and bool(_objects(content.get("variants")))
        and "price" not in content
        and not content.keys().isdisjoint(("handle", "body_html", "vendor"))
    )


def _rows(product: dict[str, Any]) -> list[dict[str, str]]:
    shared = {name: _text(product[key]) for key, name in _OF_THE_PRODUCT.items() if key in product}
    shared["HANDLE"] = _text(product.get("handle") or product.get("id"))
    if "published_at" in product and not product["published_at"]:
        shared["PUBLISHED"] = "false"
    for n, option in enumerate(_objects(product.get("options"))[:3], 1):
        shared[f"OPTION_{n}_NAME"] = _text(option.get("name"))
    photos = {
        _text(p.get("id", p.get("src"))): _text(p.get("src"))
        for p in _objects(product.get("images"))
    }
    rows = []
    for variant in _objects(product["variants"]):
        row = shared | {
            n: _text(variant[key]) for key, n in _OF_A_VARIANT.items() if key in variant
        }
        row["id"] = _text(variant.get("sku"))
        row.setdefault("OPTION_1_VALUE", _text(variant.get("title")))
        if isinstance(available := variant.get("available"), bool):
            row["availability"] = "in_stock" if available else "out_of_stock"
        if photos:
            row |= {
                "PRODUCT_PHOTO": "",
                "image_link": photos.get(_text(variant.get("image_id")), ""),
            }
        rows.append(row)
    return rows + [{"PRODUCT_PHOTO": address} for address in photos.values()]


def _objects(value: Any) -> list[dict[str, Any]]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(part for part in value if isinstance(part, str))
    if isinstance(value, int | Decimal):
        return number_text(Decimal(value))
    return "" if value is None else str(value).strip()
