"""Appeals in a few words."""

from collections.abc import Sequence

from django.utils.translation import gettext

from partners.models import Appeal
from reviews.models import ReviewItem
from reviews.summaries import Summary, load_offers, offer_subject


def summarise_appeals(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    appeals = Appeal.objects.in_bulk([int(item.key) for item in items])
    offers = load_offers(appeal.offer_id for appeal in appeals.values())
    summaries = {
        str(pk): Summary((offer_subject(offers[appeal.offer_id]),), _remark(appeal))
        for pk, appeal in appeals.items()
    }
    return {item.pk: summaries[item.key] for item in items}


def _remark(appeal: Appeal) -> str:
    if appeal.kind == Appeal.Kind.MATCH:
        return gettext("The seller disputed the match: “%(note)s”") % {"note": appeal.note}
    return gettext("The seller disputed the category: “%(note)s”") % {"note": appeal.note}
