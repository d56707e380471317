"""Shopify's product export: a row for each variant or photo, the first also for the product."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from catalog import limits
from catalog.text import quoted
from common.messages import Message
from feeds.reading.fields import FIELDS, add_attribute
from feeds.reading.platforms.platform import Platform, own
from feeds.reading.platforms.products import Arranged, Products, Rows, unmarked
from feeds.tables import Row
from feeds.values.terms import is_inactive

_OPTIONS = [(f"OPTION_{n}_NAME", f"OPTION_{n}_VALUE") for n in (1, 2, 3)]
_HEADINGS = own(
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
)
_SETTINGS = (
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


def _is_variant(values: dict[str, str]) -> bool:
    return any(values.get(name) for name in _OF_A_VARIANT)


def _new_product() -> dict[str, Any]:
    return {"values": {}, "photos": [], "variants": 0, "without_sku": 0}


def _arrange(rows: Rows, products: Products) -> Arranged:
    for handle, group in groupby(rows(), lambda row: row.values.get("HANDLE", "")):
        product = products.get(handle) or _new_product()
        for row in group:
            _learn(product, row.values)
        if handle:
            products.put(handle, product)
    return lambda: _offers(rows(), products), []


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
    ids = VariantIds()
    for handle, group in groupby(rows, lambda row: row.values.get("HANDLE", "")):
        known = products.get(handle)
        for row in group:
            product = known or _new_product()
            if not known:
                _learn(product, row.values)
            is_alone = row.values.get("title") and not product["variants"]
            if row.fault or is_alone or _is_variant(row.values):
                yield _offer(row, product, ids)


def offers_of_product(rows: list[Row], ids: "VariantIds") -> list[Row]:
    """The offers in all the rows of one product."""
    product = _new_product()
    for row in rows:
        _learn(product, row.values)
    return [_offer(row, product, ids) for row in rows if _is_variant(row.values)]


def options_of(values: dict[str, str]) -> list[tuple[str, str]]:
    """A product without options has one all the same, which says nothing."""
    empty = ("default title", values.get("title", "").lower())
    return [
        (values.get(name, ""), unmarked(text))
        for name, value in _OPTIONS
        if (text := values.get(value)) and text.lower() not in empty
    ]


class VariantIds:
    """Names the variants of one file, in their order. Shopify needs no SKU, and lets one repeat."""

    def __init__(self) -> None:
        self._skus: set[tuple[str, str]] = set()
        self._handles: set[str] = set()

    def name(self, row: Row, handle: str, options: tuple[str, ...], *, is_alone: bool) -> Row:
        """`is_alone` if no other variant of its product lacks a SKU."""
        sku = row.values["id"] = unmarked(row.values.get("id", ""))
        key, is_first = (row.values.get("seller", ""), sku), handle not in self._handles
        self._handles.add(handle)
        if not handle or (sku and key not in self._skus):
            self._skus.add(key)
            return row
        row.values["id"] = handle if is_alone and not sku else "/".join((handle, *options))
        repeated = Message(
            "An earlier variant has the SKU %(sku)s, so this one gets another id.",
            "sku_repeated",
            sku=quoted(sku),
        )
        return row._replace(variant=(handle, options, is_first)).doubting(sku and repeated)


def _offer(row: Row, product: dict[str, Any], ids: VariantIds) -> Row:
    cells = {name: text or product["values"].get(name, "") for name, text in row.values.items()}
    handle, options = cells.get("HANDLE", ""), options_of(cells)
    texts = tuple(text for _, text in options)
    row = ids.name(row._replace(values=cells), handle, texts, is_alone=product["without_sku"] < 2)
    variant = " / ".join(texts)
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
    if switches := [cells[name] for name in ("PUBLISHED", "STATUS") if cells.get(name)]:
        cells["active"] = next(filter(is_inactive, switches), switches[0])
    if cells.keys() & {"TRACKER", "POLICY"}:
        continues = cells.get("POLICY", "").lower() in ("continue", "true")
        cells["backorders"] = "yes" if continues or cells.get("TRACKER") == "" else "no"
    for name in [name for name in cells if name.startswith(_OWN_NAMES)]:
        del cells[name]
    # A shop with several locations exports its stock in another file.
    is_silent = not (cells.get("stock") or cells.get("availability"))
    return row._replace(unsaid=("availability",)) if is_silent else row


_WORKED_INTO = {
    "HANDLE": "item_group_id",
    "STANDARD_CATEGORY": "product_type",
    "PRODUCT_PHOTO": "image_link",
    **dict.fromkeys(("PUBLISHED", "STATUS"), "active"),
    **dict.fromkeys(("TRACKER", "POLICY"), "backorders"),
}
_OWN_NAMES = (*_WORKED_INTO, "OPTION_")
PLATFORM = Platform(
    Message("Shopify export"), _recognises, _HEADINGS, _SETTINGS, _WORKED_INTO, arrange=_arrange
)
