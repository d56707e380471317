"""From one row of an offers file to the values that are stored. No database here."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeVar

from catalog import limits
from catalog.categories import SEPARATOR, tidy_path
from catalog.photos.addresses import is_web_address, photo_addresses
from catalog.sellers import clean_seller_name
from catalog.text import has_control_character, html_to_text, one_line, quoted
from catalog.values import UnreadableError, terms
from catalog.values.barcodes import Barcode, read_barcode
from catalog.values.prices import read_currency, read_price, tidy_amount
from jobs.errors import Refused

T = TypeVar("T")

REQUIRED = ("id", "title")
OPTIONAL = (
    *("seller", "description", "brand", "gtin", "mpn", "price", "currency", "product_type"),
    *("image_link", "availability", "condition", "shipping_price", "delivery_days"),
    *("item_group_id", "product_kind", "tags", "additional_image_link"),
)
_NOT_ATTRIBUTES = {*REQUIRED, *OPTIONAL}
_LENGTHS = {
    "id": limits.NAME_LENGTH,
    "title": limits.TITLE_LENGTH,
    "description": limits.DESCRIPTION_LENGTH,
}
_ID_AS_FLOAT = re.compile(r"[0-9][.,][0-9]+E\+[0-9]{2}")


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
    decimal_marks: Mapping[str, Collection[str]]
    # A row changes only the columns that it fills, so it needs no title.
    partial: bool = False


def clean_row(values: Mapping[str, str], rules: FileRules) -> CleanRow:
    """Raises Refused for a row that cannot be an offer. Lesser faults become warnings."""
    cells = _Cells(values, partial=rules.partial)
    seller = _seller(cells["seller"], rules)
    price, currency = _price(cells, rules)
    offer = OfferValues(
        external_id=cells["id"],
        title=one_line(cells["title"]),
        description=html_to_text(cells["description"]),
        brand=one_line(cells["brand"]),
        gtin=_gtin(cells),
        mpn=one_line(cells["mpn"]),
        price=price,
        currency=currency,
        product_type=_category_path(cells["product_type"]),
        image_link=_image_link(cells["image_link"], rules),
        available=cells.read(
            "availability", terms.read_availability, False, "It counts as out of stock."
        ),
        condition=cells.read("condition", terms.read_condition, "other", "It counts as other."),
        shipping_price=cells.read(
            "shipping_price", lambda text: _shipping_price(text, currency, rules), None
        ),
        delivery_days=cells.read("delivery_days", terms.read_delivery_days, None),
        item_group_id=cells["item_group_id"],
        product_kind=one_line(cells["product_kind"]),
        tags=list(dict.fromkeys(filter(None, map(one_line, cells["tags"].split("|"))))),
        attributes={
            name: one_line(text) for name, text in cells.sent.items() if name not in _NOT_ATTRIBUTES
        },
        sent=cells.sent,
    )
    if has_control_character(offer.external_id):
        raise Refused("The id holds a line break or another control character.")
    if len(offer.title) > limits.TITLE_LENGTH:
        raise Refused(f"The title is longer than {limits.TITLE_LENGTH:,} characters.")
    if _ID_AS_FLOAT.fullmatch(offer.external_id):
        cells.warn("id", "looks like a long number that a spreadsheet rounded")
    return CleanRow(seller, offer, _photos(cells, rules), cells.warnings)


class _Cells:
    """A row's cells, within the limits, and the warnings that reading them gave."""

    def __init__(self, values: Mapping[str, str], *, partial: bool) -> None:
        self._values = values
        self._partial = partial
        # Neither the order of the columns nor the way of naming the seller is part of an offer.
        self.sent = {name: text for name, text in sorted(values.items()) if text}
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
    return clean_seller_name(named)


def _price(cells: _Cells, rules: FileRules) -> tuple[Decimal | None, str]:
    try:
        amount, written = read_price(cells["price"], decimal_marks=rules.decimal_marks["price"])
    except UnreadableError as error:
        raise Refused(f"The price {quoted(cells['price'])} {error}.") from None
    currency = cells.read("currency", read_currency, "")
    if written and currency and written != currency:
        raise Refused(f"The price is in {written}, but the currency column says {currency}.")
    return None if amount is None else tidy_amount(amount), written or currency


def _shipping_price(text: str, currency: str, rules: FileRules) -> Decimal | None:
    if not text:
        return None
    marks = rules.decimal_marks["shipping_price"] or rules.decimal_marks["price"]
    amount, written = read_price("0" if terms.is_free(text) else text, decimal_marks=marks)
    if written and currency and written != currency:
        raise UnreadableError(f"is not in {currency}, as the price is")
    return None if amount is None else tidy_amount(amount)


def _gtin(cells: _Cells) -> str:
    if not cells["gtin"]:
        return ""
    barcode = cells.read("gtin", read_barcode, Barcode(""))
    if barcode.repair:
        cells.warn("gtin", barcode.repair)
    return barcode.gtin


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
    if text and not rules.local_images and not is_web_address(text):
        raise Refused(f"The image_link {quoted(text)} is not an http or https address.")
    return text
