"""A flagged offer, or a flood of them, as a curator sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy

from anomalies import browsing
from anomalies.models import Assessment, Finding, Reason, Ruling
from anomalies.selectors import WORTH_SUGGESTING, flood_of
from catalog.attributes.wording import column_label
from catalog.models import Category, Offer
from catalog.selectors import counted
from catalog.taxonomy.selectors import in_sight
from reviews.models import ReviewItem
from reviews.selectors import offered_with
from reviews.summaries import Summary, load_offers, offer_subject

MEMBERS_SHOWN = 4
GRID_SIZE = 36
FAR_FETCHED_BELOW = 0.01
SUGGESTIONS_SHOWN = 3
ATTRIBUTES_SHOWN = 6
# By whether it is dearer, and whether it was compared within its product.
_PRICE_GAPS = {
    (True, True): gettext_lazy("%(number)s times the usual price of its product"),
    (True, False): gettext_lazy("%(number)s times the usual price in its category"),
    (False, True): gettext_lazy("1/%(number)s of the usual price of its product"),
    (False, False): gettext_lazy("1/%(number)s of the usual price in its category"),
}


@dataclass(frozen=True)
class Suggestion:
    category: Category
    likelihood: float


@dataclass(frozen=True)
class Shelf:
    """What a category usually holds."""

    heading: str
    category: Category
    members: list[Offer]
    reference_ids: set[int]

    @property
    def has_photos(self) -> bool:
        return any(member.trusted_photo for member in self.members)


def present_offer(item: ReviewItem) -> dict[str, Any]:
    offers = Offer.objects.select_related("seller", "category", "product", "photo", "assessment")
    offer = offers.get(pk=item.payload["offer"])
    assessment: Assessment | None = getattr(offer, "assessment", None)
    if item.first_answer_id:
        assessment = _as_first_asked(offer, item) or assessment
    is_unfiled = offer.category is None
    suggestions = _suggestions(offer, assessment)
    flood = [] if item.first_answer_id else _flood(item)
    places = [(gettext("Filed under"), offer.category)] if offer.category else []
    doubts_filing = not assessment or assessment.reason in (Reason.CATEGORY, Reason.UNFILED)
    heading = gettext("Suggested") if doubts_filing else gettext("Likeliest other category")
    places += [(heading, each.category) for each in suggestions[: 2 - len(places)]]
    grid = _grid(flood[:GRID_SIZE])
    on_screen = [offer.pk, *(member.pk for _, member in grid)]
    attributes = list(offer.attributes.items())[:ATTRIBUTES_SHOWN]
    doubts_price = bool(assessment and assessment.reason == Reason.PRICE and not flood)
    if assessment and doubts_price and assessment.price_against_product:
        # The prices that it was compared with take the place of a category that nobody doubts.
        places, peers = places[:1], _priced_peers(offer)
    else:
        peers = []
    return {
        "offer": offer,
        "attributes": [(column_label(name), text) for name, text in attributes],
        "assessment": assessment,
        "is_unfiled": is_unfiled,
        "price_gap": price_gap(assessment),
        "usual_price": usual_price(offer, assessment),
        "peers": peers,
        "doubts_price": doubts_price,
        "suggestions": suggestions,
        "shelves": [shelf_of(*place, without=on_screen) for place in places],
        "together": flood[:GRID_SIZE],
        "grid": grid,
        "grid_has_photos": any(member.trusted_photo for _, member in grid),
        "flood_size": len(flood),
        "ruled_out": _ruled_out(offer, filing_only=is_unfiled or bool(flood)),
    }


def price_gap(assessment: Assessment | None) -> str:
    """Such as "12 times the usual price of its product"."""
    if not (assessment and assessment.price_factor):
        return ""
    factor = assessment.price_factor
    times = max(factor, 1 / factor)
    number = number_format(Decimal(f"{times:.2g}"), force_grouping=True)
    return _PRICE_GAPS[factor >= 1, assessment.price_against_product] % {"number": number}


def usual_price(offer: Offer, assessment: Assessment | None) -> Decimal | None:
    """The one that the flag rests on. None if the offer has changed since."""
    if not (offer.price and assessment and assessment.price_factor):
        return None
    usual = offer.price / Decimal(assessment.price_factor)
    return round(usual, 2) if assessment.revision == offer.revision else None


def _priced_peers(offer: Offer) -> list[Offer]:
    """Other offers of its product, from the cheapest to the dearest and evenly between."""
    others = counted().filter(product=offer.product_id, price__gt=0, price_is_wrong=False)
    others = others.filter(currency=offer.currency).exclude(pk=offer.pk).order_by("price", "pk")
    keys = list(others.values_list("pk", flat=True))
    steps = range(MEMBERS_SHOWN if keys else 0)
    shown = [keys[step * (len(keys) - 1) // (MEMBERS_SHOWN - 1)] for step in steps]
    return list(browsing.for_tiles(others.filter(pk__in=shown)))


def _as_first_asked(offer: Offer, twin: ReviewItem) -> Assessment | None:
    """Hide what the first answer did to the offer, in memory. Returns its assessment then."""
    ruling = Ruling.objects.filter(decision=twin.first_answer_id).first()
    if ruling is None:
        return None
    for name, value in ruling.before["marks"].items():
        setattr(offer, name, value)
    offer.category = twin.category
    return Assessment(**ruling.before["assessment"]) if ruling.before["assessment"] else None


def _suggestions(offer: Offer, assessment: Assessment | None) -> list[Suggestion]:
    ranked = assessment.suggestions if assessment else []
    categories = in_sight().in_bulk([pk for pk, _ in ranked if pk != offer.category_id])
    known = [Suggestion(categories[pk], share) for pk, share in ranked if pk in categories]
    if assessment and assessment.reason in (Reason.PHOTO, Reason.PRICE):
        # Its category is not in doubt, so a far-fetched move must not be one key away.
        known = [each for each in known if each.likelihood >= FAR_FETCHED_BELOW]
    if offer.category is None:
        known = [each for each in known if each.likelihood >= WORTH_SUGGESTING]
    return known[:SUGGESTIONS_SHOWN]


def _flood(item: ReviewItem) -> list[ReviewItem]:
    """With the item first; empty when nothing else can be shown with it."""
    others = offered_with(item, flood_of(item))
    return [item, *others] if others else []


def _grid(items: list[ReviewItem]) -> list[tuple[ReviewItem, Offer]]:
    ids = [item.payload["offer"] for item in items]
    offers = browsing.for_tiles(Offer.objects.all()).in_bulk(ids)
    return [(item, offers[pk]) for item, pk in zip(items, ids, strict=True)]


def shelf_of(heading: str, category: Category, *, without: list[int]) -> Shelf:
    references = list(browsing.references(category).exclude(pk__in=without)[:MEMBERS_SHOWN])
    typical = browsing.most_typical(category).exclude(pk__in=without)
    members = browsing.showcase(typical, MEMBERS_SHOWN, first=references)
    if len(members) < MEMBERS_SHOWN:
        unchecked = browsing.unchecked(category).exclude(pk__in=without)
        members = browsing.showcase(unchecked, MEMBERS_SHOWN, first=members)
    return Shelf(heading, category, members, {offer.pk for offer in references})


def _ruled_out(offer: Offer, *, filing_only: bool = False) -> frozenset[str]:
    applies = {
        Finding.BELONGS: offer.category,
        Finding.REFERENCE: offer.category and not (filing_only or offer.photo_is_wrong),
        Finding.WRONG_PHOTO: offer.trusted_photo and not filing_only,
        Finding.WRONG_PRICE: offer.trusted_price and not filing_only,
    }
    return frozenset(finding.value for finding, does in applies.items() if not does)


def summarise_offers(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    offers = load_offers(item.payload["offer"] for item in items)
    assessed = Assessment.objects.filter(offer__in=offers)
    doubts = {
        pk: rest for pk, *rest in assessed.values_list("offer", "reason", "suggestions__0__0")
    }
    suggested = in_sight().in_bulk({category for _, category in doubts.values() if category})
    summaries = {}
    for pk, offer in offers.items():
        reason, category = doubts.get(pk, (None, None))
        summaries[pk] = _summary(offer, reason, suggested.get(category))
    return {item.pk: summaries[item.payload["offer"]] for item in items}


def _summary(offer: Offer, reason: str | None, suggested: Category | None) -> Summary:
    remarks = [offer.category.path if offer.category else gettext("No category")]
    if reason in (Reason.PHOTO, Reason.PRICE):
        remarks.append(str(Reason(reason).label))
    elif suggested and suggested != offer.category:
        remarks.append(gettext("Perhaps %(category)s") % {"category": suggested.name})
    return Summary((offer_subject(offer),), " · ".join(remarks), _ruled_out(offer))
