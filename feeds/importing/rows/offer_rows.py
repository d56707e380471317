"""From one row of an offers file to the values that are stored. No database here."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from django.utils import timezone

from catalog import limits
from catalog.categories.paths import SEPARATOR, tidy_path
from catalog.photos.addresses import is_web_address, photo_addresses
from catalog.sellers import clean_seller_name
from catalog.text import (
    has_control_character,
    html_to_text,
    one_line,
    quoted,
    repaired,
    tidy_amount,
)
from common.errors import Refused
from common.messages import Message
from feeds.importing.rows import availability
from feeds.tables import Row
from feeds.values import LEFT_OUT, UnreadableError, about_cell, terms
from feeds.values.barcodes import Barcode, read_barcode
from feeds.values.prices import read_currency, read_price

T = TypeVar("T")

NOT_ATTRIBUTES = {
    *("id", "title", "seller", "description", "brand", "gtin", "mpn", "price", "currency"),
    *("product_type", "image_link", "availability", "condition", "shipping_price"),
    *("delivery_days", "item_group_id", "product_kind", "tags", "additional_image_link"),
    *("for_product", *availability.SWITCHES),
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
    # As in Row.
    unsaid: tuple[str, ...] = ()
    lone_sale: Decimal | None = None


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


def clean_row(row: Row, rules: FileRules) -> CleanRow:
    """Raises Refused for a row that cannot be an offer. Lesser faults become warnings."""
    cells = _Cells(row.values, partial=rules.partial)
    seller = _seller(row.values.get("seller", ""), rules)
    sent = cells.sent
    has_photos = "image_link" in sent or "additional_image_link" in sent
    main_photo, photos = _photos(cells, rules) if has_photos else ("", [])
    price, currency = _price(cells, rules) if "price" in sent or "currency" in sent else (None, "")
    # This runs for every row of a large file, so an empty cell costs no call.
    offer = OfferValues(
        external_id=sent["id"],
        title=_line(sent["title"]) if "title" in sent else "",
        description=html_to_text(sent["description"]) if "description" in sent else "",
        brand=_line(sent["brand"]) if "brand" in sent else "",
        gtin=_gtin(cells) if "gtin" in sent else "",
        mpn=_line(sent["mpn"]) if "mpn" in sent else "",
        price=price,
        currency=currency,
        product_type=_category_path(sent["product_type"]) if "product_type" in sent else "",
        image_link=main_photo,
        available=availability.COLUMNS.isdisjoint(sent) or _is_available(cells),
        condition=cells.read("condition", _condition, "other", Message("It counts as other."))
        if "condition" in sent
        else "",
        shipping_price=_shipping(cells, currency, rules) if "shipping_price" in sent else None,
        delivery_days=cells.read("delivery_days", _days, None) if "delivery_days" in sent else None,
        item_group_id=sent.get("item_group_id", ""),
        product_kind=_line(sent["product_kind"]) if "product_kind" in sent else "",
        tags=_tags(sent["tags"]) if "tags" in sent else [],
        attributes={name: _line(sent[name]) for name in sent if name not in NOT_ATTRIBUTES},
        sent=sent,
        later_prices=_later_prices(row.later_prices, currency, rules) if row.later_prices else None,
        for_product=sent.get("for_product", ""),
    )
    if has_control_character(offer.external_id):
        raise Refused(
            Message("The id holds a line break or another control character.", "id_invalid")
        )
    if len(offer.title) > limits.TITLE_LENGTH:
        raise _too_long("title", limits.TITLE_LENGTH)
    if _ID_AS_FLOAT.fullmatch(offer.external_id):
        cells.warn(
            "id", Message("looks like a long number that a spreadsheet rounded", "id_rounded")
        )
    lone_sale = _amount_or_refusal(row.lone_sale, rules)[0] if row.lone_sale else None
    return CleanRow(seller, offer, photos, cells.warnings, row.unsaid, lone_sale)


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
            raise Refused(Message("The row has no id.", "id_missing"))
        if "title" not in self.sent and not partial:
            raise Refused(Message("The row has no title.", "title_missing"))
        for name, text in self.sent.items():
            if len(text) > (limit := _LENGTHS.get(name, limits.VALUE_LENGTH)):
                raise _too_long(name, limit)

    def __getitem__(self, name: str) -> str:
        return self._values.get(name, "")

    def read(self, name: str, reader: Callable[[str], T], otherwise: T, outcome: str = "") -> T:
        try:
            return reader(self[name])
        except UnreadableError as error:
            self.warn(name, str(error), outcome or LEFT_OUT)
            # In an update, what is left out leaves the stored value as it is.
            if self._partial and not outcome:
                self.sent.pop(name, None)
            return otherwise

    def warn(self, name: str, finding: str, outcome: str = "") -> None:
        self.warnings.append(about_cell(name, self[name], finding, outcome))


def _too_long(column: str, most: int) -> Refused:
    return Refused(
        Message(
            "The %(column)s is longer than %(most)s characters.",
            "too_long",
            column=column,
            most=most,
        )
    )


def _line(text: str) -> str:
    return one_line(repaired(text))


def _is_available(cells: _Cells) -> bool:
    in_stock = cells.read(
        "availability", _availability, False, Message("It counts as out of stock.")
    )
    if availability.SWITCHES.isdisjoint(cells.sent):
        return in_stock
    if "expiration_date" in cells.sent:
        cells.read("expiration_date", availability.read_expiry, None)
    return availability.is_available(cells.sent, timezone.now())


def _seller(named: str, rules: FileRules) -> str:
    if rules.seller and named in ("", rules.seller):
        return rules.seller
    if rules.only_seller and rules.seller:
        if named.casefold() == rules.seller.casefold():
            return rules.seller
        raise Refused(
            Message(
                "The row names the seller %(named)s, not %(seller)s.",
                "other_seller",
                named=quoted(named),
                seller=quoted(rules.seller),
            )
        )
    if not named:
        raise Refused(Message("The row has no seller.", "seller_missing"))
    return _seller_name(named)


def _price(cells: _Cells, rules: FileRules) -> tuple[Decimal | None, str]:
    amount, written = _amount_or_refusal(cells["price"], rules)
    currency = cells.read("currency", read_currency, "") if cells["currency"] else ""
    if written and currency and written != currency:
        raise Refused(
            Message(
                "The price is in %(written)s, but the currency column says %(currency)s.",
                "two_currencies",
                written=written,
                currency=currency,
            )
        )
    return amount, written or currency


def _later_prices(
    steps: Sequence[tuple[int, str]], currency: str, rules: FileRules
) -> list[list[Any]]:
    found: list[list[Any]] = []
    for moment, text in steps:
        amount, written = _amount_or_refusal(text[: limits.VALUE_LENGTH], rules)
        if written and currency and written != currency:
            raise Refused(
                about_cell(
                    "price",
                    text,
                    Message(
                        "is not in %(currency)s, as the price now is",
                        "two_currencies",
                        currency=currency,
                    ),
                )
            )
        found.append([moment, None if amount is None else str(amount), str(text)])
    return found


def _amount_or_refusal(text: str, rules: FileRules) -> tuple[Decimal | None, str]:
    try:
        return _amount(text, rules.decimal_marks["price"])
    except UnreadableError as error:
        raise Refused(about_cell("price", text, error)) from None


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
        raise UnreadableError(
            Message("is not in %(currency)s, as the price is", "two_currencies", currency=currency)
        )
    return amount


def _tags(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, text.split("|")))))


def _gtin(cells: _Cells) -> str:
    barcode = cells.read("gtin", read_barcode, Barcode(""))
    if barcode.repair:
        cells.warn("gtin", barcode.repair)
    return barcode.gtin


@_remembering
def _category_path(text: str) -> str:
    path = tidy_path(repaired(text))
    if path.count(SEPARATOR) >= limits.CATEGORY_DEPTH:
        raise Refused(
            Message(
                "The %(column)s is more than %(most)s categories deep.",
                "category_too_deep",
                column="product_type",
                most=limits.CATEGORY_DEPTH,
            )
        )
    if len(path) > limits.CATEGORY_PATH_LENGTH:
        raise _too_long("product_type", limits.CATEGORY_PATH_LENGTH)
    return path


def _photos(cells: _Cells, rules: FileRules) -> tuple[str, list[str]]:
    """The main photo's address, and all that can be used. No photo costs an offer."""

    def usable(text: str) -> list[str]:
        named = photo_addresses({"image_link": text})
        if not (rules.local_images or all(map(is_web_address, named))):
            raise UnreadableError(
                Message("is not an http or https address", "photo_not_an_address")
            )
        return named

    main: list[str] = cells.read("image_link", usable, [])
    if rules.partial and not main:
        cells.sent.pop("image_link", None)
    named = photo_addresses(cells.sent) if "additional_image_link" in cells.sent else main
    photos = [address for address in named if rules.local_images or is_web_address(address)]
    if len(photos) < len(named) and (main or not cells["image_link"]):
        cells.warn(
            "additional_image_link",
            Message("holds more than http and https addresses", "photo_not_an_address"),
        )
    if len(photos) > limits.PHOTOS_PER_OFFER:
        cells.warnings.append(
            Message(
                "Only the first %(most)s photos are used.",
                "too_many_photos",
                most=limits.PHOTOS_PER_OFFER,
            )
        )
    return next(iter(main), ""), photos[: limits.PHOTOS_PER_OFFER]
