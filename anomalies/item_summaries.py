"""Flagged offers in a few words."""

from collections.abc import Sequence

from django.utils.translation import gettext

from anomalies.models import Assessment, Finding, Reason
from catalog.models import Offer
from reviews.models import ReviewItem
from reviews.summaries import Summary, load_offers, offer_subject


def summarise_offers(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    offers = load_offers(item.payload["offer"] for item in items)
    reasons = dict(Assessment.objects.filter(offer__in=offers).values_list("offer", "reason"))
    summaries = {pk: _summary(offer, reasons.get(pk)) for pk, offer in offers.items()}
    return {item.pk: summaries[item.payload["offer"]] for item in items}


def _summary(offer: Offer, reason: str | None) -> Summary:
    remarks = [offer.category.path if offer.category else gettext("No category")]
    if reason in (Reason.PHOTO, Reason.PRICE):
        remarks.append(str(Reason(reason).label))
    applies = {
        Finding.BELONGS: offer.category,
        Finding.REFERENCE: offer.category and not offer.photo_is_wrong,
        Finding.WRONG_PHOTO: offer.trusted_photo,
        Finding.WRONG_PRICE: offer.trusted_price,
    }
    ruled_out = frozenset(finding.value for finding, does in applies.items() if not does)
    return Summary((offer_subject(offer),), " · ".join(remarks), ruled_out)
