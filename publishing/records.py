"""A product as a storefront sees it. The snapshot, the feed and the export all carry this."""

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any

from catalog.models import Condition, Offer
from catalog.policies.services import PolicyBook
from catalog.products.best_offers import best_offer
from catalog.products.choices import Chosen
from catalog.text import tidy_amount

Record = dict[str, Any]

FIELDS = ("id", "redirect_to", "title", "category", "photo", "best_offer", "offers")
PHOTO_PATH = "/api/v1/photos/{}/large.jpg"
# All that is read of an offer here and by `best_offer`.
OFFER_COLUMNS = (
    *("product", "external_id", "title", "price", "price_is_wrong", "currency", "available"),
    *("condition", "shipping_price", "delivery_days", "photo_is_wrong"),
    *("imported_product", "seller", "category", "photo"),
)

# Higher packages add theirs: each names the placeholders among some offers' photos.
PLACEHOLDER_FINDERS: list[Callable[[Sequence[Offer]], set[int]]] = []


def product_record(
    public_id: str,
    offers: Sequence[Offer],
    *,
    chosen: Chosen,
    placeholders: Collection[int],
    unmapped: Collection[int],
    policies: PolicyBook,
) -> Record:
    """Give the shown offers in the order of `product_offers`."""
    filed = (offer for offer in offers if offer.category_id and offer.category_id not in unmapped)
    category = next((offer.category for offer in filed), None)
    photos = (offer.trusted_photo for offer in offers if offer.photo_id not in placeholders)
    photo = chosen.photo_or(next(filter(None, photos), None))
    return {
        "id": public_id,
        "redirect_to": None,
        "title": chosen.title_or(offers[0].title),
        "category": category and {"id": category.external_id or None, "path": category.path},
        "photo": photo and PHOTO_PATH.format(photo.sha256),
        **terms(offers, policies),
    }


def terms(offers: Sequence[Offer], policies: PolicyBook) -> Record:
    """The part of a record that follows prices and stock."""
    best = best_offer(offers, policies)
    return {
        "best_offer": best and _offer(best),
        "offers": [_offer(offer) for offer in sorted(offers, key=lambda offer: offer.pk)],
    }


def redirect_record(public_id: str, *, to: str) -> Record:
    return dict.fromkeys(FIELDS) | {"id": public_id, "redirect_to": to, "offers": []}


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
