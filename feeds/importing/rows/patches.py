"""Laying some columns of one row over another. No database here."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from django.utils import timezone

from catalog import limits
from catalog.photos.addresses import COLUMNS, is_web_address, photo_addresses
from common.messages import Message
from feeds.importing.rows import availability
from feeds.importing.rows.offer_rows import CleanRow, OfferValues
from feeds.values import UnreadableError
from feeds.values.prices import read_price
from feeds.values.terms import is_count


def overlay(base: CleanRow, top: CleanRow, columns: Collection[str]) -> CleanRow:
    """`base` with what `top` has in these columns. Its warnings are about the combination."""
    sent, attributes = dict(base.offer.sent), dict(base.offer.attributes)
    changes: dict[str, Any] = {}
    warnings: list[str] = []
    # A price that names no currency is in the one that the offer has.
    priced = "price" in columns or "currency" in columns
    currency = (priced and top.offer.currency) or base.offer.currency
    if currency != base.offer.currency:
        sent.pop("currency", None)
        if base.offer.currency and base.offer.shipping_price and "shipping_price" not in columns:
            warnings.append(
                Message(
                    "The currency is now %(currency)s, for the shipping price too.",
                    "currency_changed",
                    currency=currency,
                )
            )
    for column in columns:
        if (text := top.offer.sent.get(column)) is None:
            continue
        if column == "shipping_price" and currency and _currency_in(text) not in ("", currency):
            warnings.append(
                Message(
                    "The shipping price is not in %(currency)s, as the price is. It is left out.",
                    "two_currencies",
                    currency=currency,
                )
            )
            continue
        sent[column] = text
        if column in top.offer.attributes:
            attributes[column] = top.offer.attributes[column]
        elif column in OfferValues._fields:
            changes[column] = getattr(top.offer, column)

    if "price" in columns:
        changes["later_prices"] = _later_prices(base.offer, top.offer)

    if not availability.COLUMNS.isdisjoint(columns):
        changes["available"] = availability.is_available(sent, timezone.now())

    photos = base.photos
    if any(column in columns for column in COLUMNS):
        named, at_hand = photo_addresses(sent), {*base.photos, *top.photos}
        photos = [address for address in named if is_web_address(address) or address in at_hand]
        if len(photos) < len(named):
            warnings.append(
                Message(
                    "A photo that came from a path is left out, as this row lacks it.",
                    "photo_not_an_address",
                )
            )
    changes |= {
        "currency": currency,
        "attributes": dict(sorted(attributes.items())),
        "sent": dict(sorted(sent.items())),
    }
    offer = base.offer._replace(**changes)
    return CleanRow(base.seller, offer, photos[: limits.PHOTOS_PER_OFFER], warnings)


def switched_on(base: CleanRow, stock: str) -> CleanRow:
    """Saying "in stock" overrules what took an offer off sale. A count does not."""
    if is_count(stock) or not availability.is_available(
        {"availability": stock}, now := timezone.now()
    ):
        return base
    ended = {"active", *["expiration_date"] * availability.has_expired(base.offer.sent, now)}
    sent = {name: text for name, text in base.offer.sent.items() if name not in ended}
    return base._replace(offer=base.offer._replace(sent=sent))


def regular_price(offer: OfferValues) -> list[Any]:
    """Its amount and its text. While a sale is on, it is the higher price that is to come."""
    if offer.later_prices and Decimal(offer.later_prices[-1][1] or 0) > (offer.price or 0):
        return offer.later_prices[-1][1:]
    return [None if offer.price is None else str(offer.price), offer.sent.get("price", "")]


def _later_prices(base: OfferValues, top: OfferValues) -> list[list[Any]] | None:
    """A sale that states no regular price ends with the one that the offer has."""
    if not top.later_prices:
        return None
    regular = regular_price(base)
    steps = [step if step[2] else [step[0], *regular] for step in top.later_prices]
    running = () if "price" in top.sent else base.later_prices or ()
    return [*(step for step in running if step[0] < steps[0][0]), *steps]


def _currency_in(price: str) -> str:
    try:
        return read_price(price, decimal_marks=".").currency
    except UnreadableError:
        return ""
