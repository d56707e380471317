"""Amazon's templates, old and new, and its report of listings."""

import re

from common.messages import Message
from feeds.reading.platforms.parents import PARENT
from feeds.reading.platforms.platform import Platform, code_in, own

_SALE = "purchasable offer discounted price schedule"
_HEADINGS = {
    "id": "item sku, contribution sku, seller sku, sku",
    "title": "item name",
    "description": "product description, item description",
    "price": "standard price, purchasable offer our price schedule value with tax, price",
    "sale_price": f"sale price, {_SALE} value with tax",
    "sale_start": f"sale from date, {_SALE} start at",
    "sale_end": f"sale end date, {_SALE} end at",
    "stock": "quantity, fulfillment availability quantity",
    "gtin": "external product id, amzn1 volt ca product id value, product id",
    "GTIN_TYPE": "external product id type, amzn1 volt ca product id type, product id type",
    "product_type": "feed product type, product type",
    "condition": "condition type, item condition",
    "image_link": "main image url, main product image locator media location",
    "additional_image_link": ", ".join(
        f"other product image locator {n} media location" for n in range(1, 9)
    ),
    "ROLE": "parent child, parentage level",
    "PARENT": "parent sku, child parent sku relationship parent sku",
    "active": "status, listing status",
    "ACTIVE_ACTION": "update delete, add delete, record action",
}
_SETTINGS = (
    r"listprice|purchasableoffer|fulfillment|listingid|opendate|itemismarketplace|zshop|asin|willship"
    r"|expedited|bidfor|pendingquantity|merchant|business|quantity(price|lower)|progressive|m..imum"
    r"|relationship|childparent|variationtheme|swatch|generickeywords|recommendedbrowse|producttax"
    r"|offering|restock|maxorder|supplierdeclared|itemnote|mapprice"
)
_CONDITIONS = {"11": "new", "10": "refurbished", **dict.fromkeys("12345678", "used")}
_NO_BARCODE = {"asin", "1", "gcid", "gtin exempt"}


def _recognises(keys: set[str]) -> bool:
    is_report = "sellersku" in keys and keys & {"listingid", "asin1", "fulfillmentchannel"}
    is_template = "itemsku" in keys and keys & {
        "feedproducttype",
        "standardprice",
        "externalproductid",
        "updatedelete",
    }
    return bool(
        is_report or is_template or "contributionsku" in keys or {"sku", "productidtype"} <= keys
    )


def _tidy(values: dict[str, str]) -> None:
    values["ROLE"] = PARENT if values.get("ROLE", "").lower() in ("parent", "pai") else ""
    # Amazon's own number for a book is its ISBN.
    if code_in(values, "GTIN_TYPE") in _NO_BARCODE and not values.get("gtin", "0")[:9].isdigit():
        values["gtin"] = ""
    if text := values.get("condition"):
        values["condition"] = _CONDITIONS.get(code_in(values, "condition")) or re.sub(
            r"(?<=[a-z])(?=[A-Z])|[_,]", " ", text
        )
    action = values.get("ACTIVE_ACTION", "").lower()
    values["ACTIVE_ACTION"] = "deleted" if action in ("delete", "d", "x", "excluir") else ""


PLATFORM = Platform(
    Message("Amazon file"), _recognises, own(_HEADINGS), _SETTINGS, {"GTIN_TYPE": "gtin"}, _tidy
)
