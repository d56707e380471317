"""From one row of an offers file to the values that are stored. No database here."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from catalog import limits
from catalog.categories.paths import SEPARATOR, tidy_path
from catalog.photos.addresses import is_web_address, photo_addresses
from catalog.sellers import clean_seller_name
from catalog.text import has_control_character, html_to_text, one_line, quoted, tidy_amount
from common.errors import Refused
from feeds.values import UnreadableError, terms
from feeds.values.barcodes import Barcode, read_barcode
from feeds.values.prices import read_currency, read_price

T = TypeVar("T")

_NOT_ATTRIBUTES = {
    *("id", "title", "seller", "description", "brand", "gtin", "mpn", "price", "currency"),
    *("product_type", "image_link", "availability", "condition", "shipping_price"),
    *("delivery_days", "item_group_id", "product_kind", "tags", "additional_image_link"),
    "for_product",
}
_LENGTHS = {
    "id": limits.NAME_LENGTH,
    "title": limits.TITLE_LENGTH,
    "description": limits.DESCRIPTION_LENGTH,
}
_ID_AS_FLOAT = re.compile(r"[0-9][.,][0-9]+E\+[0-9]{2}")

# Most columns repeat a few values from row to row.
_remembering = lru_cache(maxsize=4096)
_availability = _remembering(terms.read_availability)
_condition = _remembering(terms.read_condition)
_days = _remembering(terms.read_delivery_days)
_seller_name = _remembering(clean_seller_name)


class OfferValues(NamedTuple):
    """Named as the fields of Offer."""

    external_id: str
    title: str
    description: str
    brand: str
    gtin: str
    mpn: str
    price: Decimal | None
    currency: str
    product_type: str
    image_link: str
    available: bool
    condition: str
    shipping_price: Decimal | None
    delivery_days: int | None
    item_group_id: str
    product_kind: str
    tags: list[str]
    attributes: dict[str, str]
    sent: dict[str, str]
    later_prices: list[list[Any]] | None = None
    for_product: str = ""


class CleanRow(NamedTuple):
    seller: str
    offer: OfferValues
    photos: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class FileRules:
    """What holds for every row of one file."""

    seller: str | None
    only_seller: bool
    local_images: bool
    # For each column of prices, the decimal marks that it uses.
    decimal_marks: Mapping[str, frozenset[str]]
    # A row changes only the columns that it fills, so it needs no title.
    partial: bool = False


def clean_row(
    values: Mapping[str, str], rules: FileRules, later_prices: Sequence[tuple[int, str]] = ()
) -> CleanRow:
    """Raises Refused for a row that cannot be an offer. Lesser faults become warnings."""
    cells = _Cells(values, partial=rules.partial)
    seller = _seller(values.get("seller", ""), rules)
    sent = cells.sent
    price, currency = _price(cells, rules) if "price" in sent or "currency" in sent else (None, "")
    # This runs for every row of a large file, so an empty cell costs no call.
    offer = OfferValues(
        external_id=sent["id"],
        title=one_line(sent["title"]) if "title" in sent else "",
        description=html_to_text(sent["description"]) if "description" in sent else "",
        brand=one_line(sent["brand"]) if "brand" in sent else "",
        gtin=_gtin(cells) if "gtin" in sent else "",
        mpn=one_line(sent["mpn"]) if "mpn" in sent else "",
        price=price,
        currency=currency,
        product_type=_category_path(sent["product_type"]) if "product_type" in sent else "",
        image_link=_image_link(sent["image_link"], rules) if "image_link" in sent else "",
        available="availability" not in sent
        or cells.read("availability", _availability, False, "It counts as out of stock."),
        condition=cells.read("condition", _condition, "other", "It counts as other.")
        if "condition" in sent
        else "",
        shipping_price=_shipping(cells, currency, rules) if "shipping_price" in sent else None,
        delivery_days=cells.read("delivery_days", _days, None) if "delivery_days" in sent else None,
        item_group_id=sent.get("item_group_id", ""),
        product_kind=one_line(sent["product_kind"]) if "product_kind" in sent else "",
        tags=_tags(sent["tags"]) if "tags" in sent else [],
        attributes={name: one_line(sent[name]) for name in sent if name not in _NOT_ATTRIBUTES},
        sent=sent,
        later_prices=_later_prices(later_prices, currency, rules) if later_prices else None,
        for_product=sent.get("for_product", ""),
    )
    if has_control_character(offer.external_id):
        raise Refused("The id holds a line break or another control character.")
    if len(offer.title) > limits.TITLE_LENGTH:
        raise Refused(f"The title is longer than {limits.TITLE_LENGTH:,} characters.")
    if _ID_AS_FLOAT.fullmatch(offer.external_id):
        cells.warn("id", "looks like a long number that a spreadsheet rounded")
    has_photos = "image_link" in sent or "additional_image_link" in sent
    return CleanRow(seller, offer, _photos(cells, rules) if has_photos else [], cells.warnings)


class _Cells:
    """A row's cells, within the limits, and the warnings that reading them gave."""

    def __init__(self, values: Mapping[str, str], *, partial: bool) -> None:
        self._values = values
        self._partial = partial
        # Neither the order of the columns nor the way of naming the seller is part of an offer.
        self.sent = {name: text for name in sorted(values) if (text := values[name])}
        self.sent.pop("seller", None)
        self.warnings: list[str] = []
        if "id" not in self.sent:
            raise Refused("The row has no id.")
        if "title" not in self.sent and not partial:
            raise Refused("The row has no title.")
        for name, text in self.sent.items():
            if len(text) > (limit := _LENGTHS.get(name, limits.VALUE_LENGTH)):
                raise Refused(f"The {name} is longer than {limit:,} characters.")

    def __getitem__(self, name: str) -> str:
        return self._values.get(name, "")

    def read(self, name: str, reader: Callable[[str], T], otherwise: T, outcome: str = "") -> T:
        try:
            return reader(self[name])
        except UnreadableError as error:
            self.warn(name, str(error), outcome or "It is left out.")
            # In an update, what is left out leaves the stored value as it is.
            if self._partial and not outcome:
                self.sent.pop(name, None)
            return otherwise

    def warn(self, name: str, finding: str, outcome: str = "") -> None:
        self.warnings.append(f"The {name} {quoted(self[name])} {finding}. {outcome}".strip())


def _seller(named: str, rules: FileRules) -> str:
    if rules.seller and named in ("", rules.seller):
        return rules.seller
    if rules.only_seller and rules.seller:
        if named.casefold() == rules.seller.casefold():
            return rules.seller
        raise Refused(f"The row names the seller {quoted(named)}, not {quoted(rules.seller)}.")
    if not named:
        raise Refused("The row has no seller.")
    return _seller_name(named)


def _price(cells: _Cells, rules: FileRules) -> tuple[Decimal | None, str]:
    try:
        amount, written = _amount(cells["price"], rules.decimal_marks["price"])
    except UnreadableError as error:
        raise Refused(f"The price {quoted(cells['price'])} {error}.") from None
    currency = cells.read("currency", read_currency, "") if cells["currency"] else ""
    if written and currency and written != currency:
        raise Refused(f"The price is in {written}, but the currency column says {currency}.")
    return amount, written or currency


def _later_prices(
    steps: Sequence[tuple[int, str]], currency: str, rules: FileRules
) -> list[list[Any]]:
    found: list[list[Any]] = []
    for moment, text in steps:
        try:
            amount, written = _amount(text[: limits.VALUE_LENGTH], rules.decimal_marks["price"])
            if written and currency and written != currency:
                raise UnreadableError(f"is not in {currency}, as the price now is")
        except UnreadableError as error:
            raise Refused(f"The price {quoted(text)} {error}.") from None
        found.append([moment, None if amount is None else str(amount), str(text)])
    return found


@_remembering
def _amount(text: str, marks: frozenset[str]) -> tuple[Decimal | None, str]:
    amount, currency = read_price(text, decimal_marks=marks)
    return None if amount is None else tidy_amount(amount), currency


def _shipping(cells: _Cells, currency: str, rules: FileRules) -> Decimal | None:
    marks = rules.decimal_marks["shipping_price"] or rules.decimal_marks["price"]
    return cells.read("shipping_price", lambda text: _shipping_price(text, currency, marks), None)


@_remembering
def _shipping_price(text: str, currency: str, marks: frozenset[str]) -> Decimal | None:
    amount, written = _amount("0" if terms.is_free(text) else text, marks)
    if written and currency and written != currency:
        raise UnreadableError(f"is not in {currency}, as the price is")
    return amount


def _tags(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, text.split("|")))))


def _gtin(cells: _Cells) -> str:
    barcode = cells.read("gtin", read_barcode, Barcode(""))
    if barcode.repair:
        cells.warn("gtin", barcode.repair)
    return barcode.gtin


@_remembering
def _category_path(text: str) -> str:
    path = tidy_path(text)
    if path.count(SEPARATOR) >= limits.CATEGORY_DEPTH:
        raise Refused(f"The product_type is more than {limits.CATEGORY_DEPTH} categories deep.")
    if len(path) > limits.CATEGORY_PATH_LENGTH:
        raise Refused(f"The product_type is longer than {limits.CATEGORY_PATH_LENGTH} characters.")
    return path


def _photos(cells: _Cells, rules: FileRules) -> list[str]:
    named = photo_addresses(cells.sent)
    usable = [address for address in named if rules.local_images or is_web_address(address)]
    if len(usable) < len(named):
        cells.warn("additional_image_link", "holds more than http and https addresses")
    if len(usable) > limits.PHOTOS_PER_OFFER:
        cells.warnings.append(f"Only the first {limits.PHOTOS_PER_OFFER} photos are used.")
    return usable[: limits.PHOTOS_PER_OFFER]


def _image_link(text: str, rules: FileRules) -> str:
    if not rules.local_images and not is_web_address(text):
        raise Refused(f"The image_link {quoted(text)} is not an http or https address.")
    return text
