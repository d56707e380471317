"""A product as a storefront sees it. The snapshot, the feed and the export all carry this."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from catalog.families.selectors import Place
from catalog.models import Category, Condition, Offer
from catalog.policies.services import PolicyBook
from catalog.products import choices
from catalog.products.best_offers import best_offer
from catalog.records import composing
from catalog.records.composing import ProductRecord, Published
from catalog.text import tidy_amount

Record = dict[str, Any]

# What each field is in a product that says nothing of it.
EMPTY: Record = {
    **dict.fromkeys(("id", "redirect_to", "title", "category", "photo", "best_offer")),
    **{"offers": [], "description": None, "brand": None, "gtins": [], "attributes": {}},
    **{"photos": [], "family": None},
}
FIELDS = tuple(EMPTY)
PHOTO_PATH = "/api/v1/photos/{}/large.jpg"
# All that is read of an offer for its record, and by `best_offer`.
OFFER_COLUMNS = (
    *composing.OFFER_COLUMNS,
    *("external_id", "price", "price_is_wrong", "currency", "available", "condition"),
    *("shipping_price", "delivery_days", "imported_product"),
)


def product_record(
    public_id: str, composed: ProductRecord, place: Place | None, policies: PolicyBook
) -> Record:
    category = composed.category
    photos = [PHOTO_PATH.format(each.photo.sha256) for each in composed.gallery]
    axes = {name: value.text for name, value in place.axes.items()} if place else {}
    return EMPTY | {
        "id": public_id,
        "title": composed.title.text,
        "category": category and {"id": category.external_id or None, "path": category.path},
        "photo": photos[0] if photos else None,
        **terms(composed.offers, policies, category),
        "description": composed.description.text or None,
        "brand": composed.brand.text or None,
        "gtins": composed.barcodes,
        "attributes": {name: value.text for name, value in composed.values.items()},
        "photos": photos,
        "family": place and {"id": place.family, "axes": axes},
    }


def as_published(record: Record) -> Published:
    texts = {name: record[name] for name in (choices.TITLE, choices.DESCRIPTION, choices.BRAND)}
    texts[choices.CATEGORY] = record["category"] and record["category"]["path"]
    texts |= {choices.ATTRIBUTE + name: text for name, text in record["attributes"].items()}
    return Published(texts, record["gtins"], [photo_hash(path) for path in record["photos"]])


def photo_hash(path: str) -> str:
    return path.split("/")[-2]


def terms(
    offers: Sequence[Offer], policies: PolicyBook, category: Category | None = None
) -> Record:
    """The part of a record that follows prices and stock."""
    best = best_offer(offers, policies, category)
    return {
        "best_offer": best and _offer(best),
        "offers": [_offer(offer) for offer in sorted(offers, key=lambda offer: offer.pk)],
    }


def redirect_record(public_id: str, *, to: str) -> Record:
    return EMPTY | {"id": public_id, "redirect_to": to}


def _offer(offer: Offer) -> Record:
    return {
        "seller": offer.seller.name,
        "id": offer.external_id,
        "price": _amount(offer.trusted_price or None),
        "currency": offer.currency or None,
        "available": offer.available,
        "condition": offer.condition or Condition.NEW.value,
        "shipping_price": _amount(offer.shipping_price),
        "delivery_days": offer.delivery_days,
    }


def _amount(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{tidy_amount(amount):f}"
