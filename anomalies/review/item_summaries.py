"""Flagged offers in a few words."""

from collections.abc import Sequence

from django.utils.translation import gettext

from anomalies.models import Assessment, Finding, Reason
from catalog.models import Category, Offer
from reviews.models import ReviewItem
from reviews.summaries import Summary, load_offers, offer_subject


def summarise_offers(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    offers = load_offers(item.payload["offer"] for item in items)
    assessed = Assessment.objects.filter(offer__in=offers)
    doubts = {
        pk: rest for pk, *rest in assessed.values_list("offer", "reason", "suggestions__0__0")
    }
    suggested = Category.objects.in_bulk({category for _, category in doubts.values() if category})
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
    applies = {
        Finding.BELONGS: offer.category,
        Finding.REFERENCE: offer.category and not offer.photo_is_wrong,
        Finding.WRONG_PHOTO: offer.trusted_photo,
        Finding.WRONG_PRICE: offer.trusted_price,
    }
    ruled_out = frozenset(finding.value for finding, does in applies.items() if not does)
    return Summary((offer_subject(offer),), " · ".join(remarks), ruled_out)
