"""Laying some columns of one row over another. No database here."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from catalog import limits
from catalog.photos.addresses import COLUMNS, is_web_address, photo_addresses
from feeds.importing.offer_rows import CleanRow, OfferValues
from feeds.values import UnreadableError
from feeds.values.prices import read_price

_FIELD_OF = {name: name for name in OfferValues._fields} | {"availability": "available"}


def overlay(base: CleanRow, top: CleanRow, columns: Collection[str]) -> CleanRow:
    """`base` with what `top` has in these columns. Its warnings are about the combination."""
    sent, attributes = dict(base.offer.sent), dict(base.offer.attributes)
    changes: dict[str, Any] = {}
    warnings = []
    # A price that names no currency is in the one that the offer has.
    priced = "price" in columns or "currency" in columns
    currency = (priced and top.offer.currency) or base.offer.currency
    if currency != base.offer.currency:
        sent.pop("currency", None)
        if base.offer.currency and base.offer.shipping_price and "shipping_price" not in columns:
            warnings.append(f"The currency is now {currency}, for the shipping_price too.")
    for column in columns:
        if (text := top.offer.sent.get(column)) is None:
            continue
        if column == "shipping_price" and currency and _currency_in(text) not in ("", currency):
            warnings.append(
                f"The shipping_price is not in {currency}, as the price is. It is left out."
            )
            continue
        sent[column] = text
        if column in top.offer.attributes:
            attributes[column] = top.offer.attributes[column]
        elif field := _FIELD_OF.get(column):
            changes[field] = getattr(top.offer, field)

    if "price" in columns:
        changes["later_prices"] = _later_prices(base.offer, top.offer)

    photos = base.photos
    if any(column in columns for column in COLUMNS):
        named, at_hand = photo_addresses(sent), {*base.photos, *top.photos}
        photos = [address for address in named if is_web_address(address) or address in at_hand]
        if len(photos) < len(named):
            warnings.append("A photo that came from a path is left out, as this row lacks it.")
    changes |= {
        "currency": currency,
        "attributes": dict(sorted(attributes.items())),
        "sent": dict(sorted(sent.items())),
    }
    offer = base.offer._replace(**changes)
    return CleanRow(base.seller, offer, photos[: limits.PHOTOS_PER_OFFER], warnings)


def _later_prices(base: OfferValues, top: OfferValues) -> list[list[Any]] | None:
    """A sale that states no regular price ends with the one that the offer has."""
    if not top.later_prices:
        return None
    regular = [None if base.price is None else str(base.price), base.sent.get("price", "")]
    # While a sale is on, the regular price is the higher one that is to come.
    if base.later_prices and Decimal(base.later_prices[-1][1] or 0) > (base.price or 0):
        regular = base.later_prices[-1][1:]
    steps = [step if step[2] else [step[0], *regular] for step in top.later_prices]
    running = () if "price" in top.sent else base.later_prices or ()
    return [*(step for step in running if step[0] < steps[0][0]), *steps]


def _currency_in(price: str) -> str:
    try:
        return read_price(price, decimal_marks=".").currency
    except UnreadableError:
        return ""
