"""PrestaShop's file for importing products, and the export of its list of products."""

from contextlib import suppress
from decimal import Decimal

from common.messages import Message
from feeds.reading.fields import add_attribute
from feeds.reading.lists import split_list
from feeds.reading.platforms.platform import Platform, code_in, own
from feeds.values import UnreadableError
from feeds.values.numbers import number_text
from feeds.values.prices import read_beside

_HEADINGS = {
    "id": "product id, id",
    "SPARE_ID": "reference",
    "price": "price tax included, price tax incl, final price, price tax excluded or price tax "
    "included",
    "NET_PRICE": "price tax excluded, price tax excl, base price",
    "DISCOUNT": "discount amount",
    "PERCENT_OFF": "discount percent",
    "sale_start": "discount from",
    "sale_end": "discount to",
    "active": "active, status, available for order",
    "ACTIVE_VISIBILITY": "visibility",
    "backorders": "out of stock, out of stock action, action when out of stock",
    "description": "description, summary, short description",
    "FEATURES": "feature, features",
}
# The unit price is that of a kilo or a litre.
_SETTINGS = (
    r"unit(y|price)|taxrule|onsale|supplier|ecotax|deliverytime|minimal|lowstock|sendme|receivealow"
    r"|additionalshipping|meta(?!l)|urlrewritten|rewritten|(text|label)when|product(availab|creation)"
    r"|showprice|imagealt|delete|availableonline|customizable|uploadable|textfields|virtual|fileurl"
    r"|numberof(allowed|days)|expirationdate|idnameofshop|advancedstock|dependson|warehouse|acc?essories"
    r"|position"
)
_TELLING = {
    *("active01", "categoriesxyz", "imageurlsxyz", "taxrulesid", "finalprice"),
    *("pricetaxincluded", "pricetaxexcluded", "pricetaxincl", "pricetaxexcl"),
}
_ROOTS = {"home", "root", "início", "inicio", "accueil"}
_ALLOW_ORDERS = "1"


def _recognises(keys: set[str]) -> bool:
    has_id = keys & {"id", "productid", "reference"} and not keys & {"sku", "title"}
    is_listing = "finalprice" not in keys or "baseprice" in keys
    return bool(has_id and keys & _TELLING and is_listing)


def _tidy(values: dict[str, str]) -> None:
    if values.get("ACTIVE_VISIBILITY") == "none":
        values["ACTIVE_VISIBILITY"] = "hidden"
    if "backorders" in values:
        values["backorders"] = "yes" if code_in(values, "backorders") == _ALLOW_ORDERS else "no"
    for name in values.keys() & {"sale_start", "sale_end"}:
        values[name] = "" if values[name].startswith("0000") else values[name]
    # The shop's own numbers for its categories name nothing here.
    if named := [c for c in split_list(values.pop("CATEGORIES", "")) if not c.isdigit()]:
        values["product_type"] = next((c for c in named if c.lower() not in _ROOTS), named[0])
    if "tags" in values:
        values["tags"] = "|".join(split_list(values["tags"]))
    for feature in split_list(values.get("FEATURES", "")):
        name, _, rest = feature.partition(":")
        if text := rest.partition(":")[0].strip():
            add_attribute(values, name, text)
    _apply_discount(values)


def _apply_discount(values: dict[str, str]) -> None:
    written = values.get("price") or values.get("NET_PRICE", "")
    off, percent = values.get("DISCOUNT", ""), values.get("PERCENT_OFF", "").rstrip("% ")
    if not (off or percent):
        return
    # What cannot be worked out is passed on, so that its row reports it.
    values["sale_price"] = f"-{off or percent}"
    with suppress(UnreadableError):
        price, amount, share = (
            read_beside(text, written).amount or Decimal() for text in (written, off, percent)
        )
        reduced = price - (amount or price * share / 100)
        values["sale_price"] = number_text(round(reduced, 2))


PLATFORM = Platform(
    Message("PrestaShop export"),
    _recognises,
    own(_HEADINGS),
    _SETTINGS,
    {"DISCOUNT": "sale_price", "PERCENT_OFF": "sale_price"},
    _tidy,
)
