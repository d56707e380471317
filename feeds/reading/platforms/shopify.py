"""Shopify's product export: a row for each variant or photo, the first also for the product."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from catalog import limits
from feeds.reading.fields import FIELDS, IGNORE, add_attribute, vocabulary
from feeds.reading.platforms.product_rows import Platform, Products, unmarked
from feeds.tables import Row
from feeds.values import UnreadableError
from feeds.values.terms import is_inactive, read_availability

_OPTIONS = [(f"OPTION_{n}_NAME", f"OPTION_{n}_VALUE") for n in (1, 2, 3)]
_HEADINGS = vocabulary(
    {
        "HANDLE": "handle, url handle",
        "id": "variant sku, sku",
        "description": "body html, description",
        "brand": "vendor",
        "product_type": "type, custom product type",
        "STANDARD_CATEGORY": "product category, standardized product type, standard product type",
        "PUBLISHED": "published, published on online store",
        "STATUS": "status",
        "TRACKER": "variant inventory tracker, inventory tracker",
        "POLICY": "variant inventory policy, continue selling when out of stock",
        "stock": "variant inventory qty, inventory quantity, available, on hand",
        "PRODUCT_PHOTO": "image src, product image url",
        "image_link": "variant image, variant image url",
        "mpn": "google shopping mpn, google shopping manufacturer part number mpn",
        "condition": "google shopping condition",
        **{name: name for pair in _OPTIONS for name in pair},
    },
    first_rank=-100,
)
_SHOP_SETTINGS = re.compile(
    r"id$|googleshopping|seo|image(position|alt)|giftcard|included|option.linkedto|unitprice|packed"
    r"|(variant)?(compareat|requiresshipping|fulfillment|tax|grams|weight)|chargetax|price(?!$)"
)
_OF_THE_PRODUCT = {
    *("title", "description", "brand", "product_type", "tags", "condition", "currency", "seller"),
    *("CATEGORIES", "STANDARD_CATEGORY", "PUBLISHED", "STATUS", *(name for name, _ in _OPTIONS)),
}
_OF_A_VARIANT = ("id", "price", "gtin", "stock", "OPTION_1_VALUE")


def _recognises(keys: set[str]) -> bool:
    if not keys & {"handle", "urlhandle"}:
        return False
    if keys & {"variantsku", "variantprice", "variantinventoryqty", "option1value"}:
        return True
    return "id" not in keys and bool(keys & {"urlhandle", "bodyhtml", "imagesrc"})


def _claim(key: str) -> tuple[str, int] | None:
    return _HEADINGS.get(key) or ((IGNORE, 0) if _SHOP_SETTINGS.match(key) else None)


def _is_variant(values: dict[str, str]) -> bool:
    return any(values.get(name) for name in _OF_A_VARIANT)


def _new_product() -> dict[str, Any]:
    return {"values": {}, "photos": [], "variants": 0, "without_sku": 0}


def _survey(rows: Iterator[Row], products: Products) -> None:
    for handle, group in groupby(rows, lambda row: row.values.get("HANDLE", "")):
        product = products.get(handle) or _new_product()
        for row in group:
            _learn(product, row.values)
        if handle:
            products.put(handle, product)


def _learn(product: dict[str, Any], values: dict[str, str]) -> None:
    for name, text in values.items():
        if text and (name in _OF_THE_PRODUCT or (name not in FIELDS and not name.isupper())):
            product["values"].setdefault(name, text)
    photo = values.get("PRODUCT_PHOTO")
    if photo and len(product["photos"]) < limits.PHOTOS_PER_OFFER - 1:
        product["photos"].append(photo)
    if _is_variant(values):
        product["variants"] += 1
        product["without_sku"] += not values.get("id")


def _offers(rows: Iterator[Row], products: Products) -> Iterator[Row]:
    for handle, group in groupby(rows, lambda row: row.values.get("HANDLE", "")):
        known = products.get(handle)
        for row in group:
            product = known or _new_product()
            if not known:
                _learn(product, row.values)
            is_alone = row.values.get("title") and not product["variants"]
            if row.fault or is_alone or _is_variant(row.values):
                yield row._replace(values=_offer(row.values, product))


def offers_of_product(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """The offers in all the rows of one product."""
    product = _new_product()
    for values in rows:
        _learn(product, values)
    return [_offer(values, product) for values in rows if _is_variant(values)]


def _offer(own: dict[str, str], product: dict[str, Any]) -> dict[str, str]:
    cells = {name: text or product["values"].get(name, "") for name, text in own.items()}
    handle = cells.get("HANDLE", "")
    options = [
        (cells.get(name, ""), unmarked(text))
        for name, value in _OPTIONS
        if (text := cells.get(value)) and text.lower() != "default title"
    ]
    variant = " / ".join(text for _, text in options)
    if handle and variant and product["without_sku"] > 1:
        without_sku = f"{handle}/{variant.replace(' / ', '/')}"
    else:
        without_sku = handle
    cells["id"] = unmarked(cells.get("id", "")) or without_sku
    if cells.get("title") and variant:
        cells["title"] += f" - {variant}"
    if "title" in cells:
        cells.setdefault("item_group_id", handle if options else "")
        for name, text in options:
            add_attribute(cells, name, text)
    standard = cells.get("STANDARD_CATEGORY", "")
    if not cells.get("product_type") and standard not in ("", "Uncategorized"):
        cells["product_type"] = standard
    if "tags" in cells:
        cells["tags"] = cells["tags"].replace(",", "|")
    if "PRODUCT_PHOTO" in cells:
        cells["image_link"] = cells.get("image_link") or next(iter(product["photos"]), "")
        further = (photo for photo in product["photos"] if photo != cells["image_link"])
        cells.setdefault("additional_image_link", ",".join(further))
    _settle_availability(cells)
    return {name: text for name, text in cells.items() if not name.startswith(_OWN_NAMES)}


def _settle_availability(cells: dict[str, str]) -> None:
    if is_inactive(cells.get("PUBLISHED", "")) or is_inactive(cells.get("STATUS", "")):
        cells["availability"] = "out_of_stock"
    elif cells.get("TRACKER") == "":
        cells.setdefault("availability", "in_stock")
    elif cells.get("POLICY", "").lower() in ("continue", "true") and _is_sold_out(cells):
        cells.setdefault("availability", "backorder")


def _is_sold_out(cells: dict[str, str]) -> bool:
    try:
        return not read_availability(cells.get("stock", ""))
    except UnreadableError:
        return False


_WORKED_INTO = {
    "HANDLE": "item_group_id",
    "STANDARD_CATEGORY": "product_type",
    "PRODUCT_PHOTO": "image_link",
    **dict.fromkeys(("PUBLISHED", "STATUS", "TRACKER", "POLICY"), "availability"),
}
_OWN_NAMES = (*_WORKED_INTO, "OPTION_")
PLATFORM = Platform("Shopify export", _recognises, _claim, _WORKED_INTO, _survey, _offers)
