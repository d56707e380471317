"""A pair of offers as a curator sees it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count

from catalog.models import Condition, Offer
from matcher.core.checks import comparable
from matcher.differences import Span, mark_differences
from matcher.selectors import explain_pair
from reviews.models import ReviewItem

COMPANIONS_SHOWN = 2
# Longer values are prose, where marks would cover nearly every word.
LONGEST_MARKED_VALUE = 1000


@dataclass(frozen=True)
class Side:
    offer: Offer
    title: list[Span]
    product_size: int
    companions: list[str]  # titles of other offers in its product
    dearer_by: Decimal | None  # as a share of the other side's price


@dataclass(frozen=True)
class Fact:
    name: str
    values: tuple[list[Span], list[Span]]


def present_pair(item: ReviewItem) -> dict[str, Any]:
    ids = item.payload["left"], item.payload["right"]
    offers = (
        Offer.objects.select_related("seller", "category", "product", "photo")
        .annotate(product_size=Count("product__offers"))
        .in_bulk(ids)
    )
    left, right = offers[ids[0]], offers[ids[1]]
    explanation = explain_pair(left.pk, right.pk)
    reasons = explanation.reasons if explanation else []
    return {
        "sides": [_side(left, right, left.product_size), _side(right, left, right.product_size)],
        "facts": compare_facts(left, right),
        "prices_differ": bool(left.trusted_price and right.trusted_price)
        and not _same_price(left, right),
        "price_verdict": explanation.price if explanation else None,
        "has_photo": bool(left.photo_id or right.photo_id),
        "has_description": bool(left.description or right.description),
        "blind": item.payload.get("blind", False),
        "probability": explanation.probability if explanation else item.score,
        "reasons_for": [reason.text for reason in reasons if reason.supports],
        "reasons_against": [reason.text for reason in reasons if not reason.supports],
    }


def compare_facts(left: Offer, right: Offer) -> list[Fact]:
    """What either offer states; first what both do, since only that can disagree."""
    names = sorted(left.attributes.keys() | right.attributes.keys())
    rows = [
        ("brand", left.brand, right.brand),
        ("model code", left.mpn, right.mpn),
        ("barcode", left.gtin.removeprefix("0"), right.gtin.removeprefix("0")),
        *((name, left.attributes.get(name, ""), right.attributes.get(name, "")) for name in names),
    ]
    if {left.condition, right.condition} - {"", Condition.NEW}:
        rows.append(("condition", left.condition, right.condition))
    rows.sort(key=lambda row: not all(row))
    return [
        Fact(name.replace("_", " "), (_marked(one, other), _marked(other, one)))
        for name, one, other in rows
        if one or other
    ]


def _marked(value: str, other: str) -> list[Span]:
    if other and max(len(value), len(other)) <= LONGEST_MARKED_VALUE:
        return mark_differences(value, other)
    return [Span(value, differs=False)] if value else []


def _side(offer: Offer, other: Offer, product_size: int) -> Side:
    companions = offer.product.offers.exclude(pk__in=[offer.pk, other.pk]).order_by("pk")
    return Side(
        offer=offer,
        title=mark_differences(offer.title, other.title),
        product_size=product_size,
        companions=list(companions.values_list("title", flat=True)[:COMPANIONS_SHOWN]),
        dearer_by=_dearer_by(offer, other),
    )


def _same_price(left: Offer, right: Offer) -> bool:
    return left.price == right.price and comparable(left.currency, right.currency)


def _dearer_by(offer: Offer, other: Offer) -> Decimal | None:
    price, other_price = offer.trusted_price, other.trusted_price
    if not (price and other_price and comparable(offer.currency, other.currency)):
        return None
    return price / other_price - 1 if price > other_price else None
