"""An appeal as a curator sees it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext

from anomalies.models import FILINGS
from anomalies.review.presentation import ATTRIBUTES_SHOWN, shelf_of
from anomalies.selectors import standing_rulings
from catalog.attributes.wording import column_label
from catalog.models import Offer, Product
from matcher.review.answers.placing import contradicted
from matcher.review.differences import Span, mark_differences
from partners.appeals import cases, outcomes
from partners.appeals.cases import JOIN
from partners.appeals.verdicts import REASON_LENGTH, appeal_of, placements
from partners.models import Appeal
from reviews.models import Decision, ReviewItem
from reviews.registry import Moot, queue_for, verdict_label

OFFERS_SHOWN = 5


@dataclass(frozen=True)
class Side:
    """A product, by some of its offers, each with the words that the appealed one lacks."""

    heading: str
    product: Product
    offers: list[tuple[Offer, list[Span]]]
    unshown: int

    @property
    def has_photos(self) -> bool:
        return any(offer.trusted_photo for offer, _ in self.offers)


@dataclass(frozen=True)
class Overruled:
    """An earlier decision about a pair, and the answers that would set it aside."""

    decision: Decision
    others: list[Offer]  # the pair, without the appealed offer
    answers: list[str]


def present_appeal(item: ReviewItem) -> dict[str, Any]:
    appeal = appeal_of(item)
    if appeal.status != Appeal.Status.OPEN or cases.why_moot(appeal):
        outcomes.close_if_moot(appeal.pk)
        raise Moot
    attributes = list(appeal.offer.attributes.items())[:ATTRIBUTES_SHOWN]
    shown = _match(appeal) if appeal.kind == Appeal.Kind.MATCH else _category(appeal)
    return shown | {
        "appeal": appeal,
        "reason_length": REASON_LENGTH,
        "offer": appeal.offer,
        "attributes": [(column_label(name), text) for name, text in attributes],
    }


def _match(appeal: Appeal) -> dict[str, Any]:
    offer, wanted, possible = appeal.offer, cases.wanted_product(appeal), placements(appeal)
    sides = [_side(gettext("Now in"), offer.product, cases.companions(offer), offer)]
    if wanted:
        sides.append(_side(gettext("Wanted in"), wanted, cases.members(wanted.pk), offer))
    answers: dict[Decision, list[str]] = {}
    for verdict, placement in possible.items():
        for decision in contradicted(placement):
            answers.setdefault(decision, []).append(verdict_label(queue_for(cases.QUEUE), verdict))
    pairs = {each: {each.item.payload[side] for side in ("left", "right")} for each in answers}
    offers = Offer.objects.select_related("seller").in_bulk(set().union(*pairs.values()))
    return {
        "sides": sides,
        "wanted": wanted,
        "has_two_products": JOIN in possible,
        "overruled": [
            Overruled(each, [offers[pk] for pk in sorted(pair - {offer.pk})], answers[each])
            for each, pair in pairs.items()
        ],
    }


def _side(heading: str, product: Product, others: QuerySet[Offer], offer: Offer) -> Side:
    shown = others.select_related("seller", "photo")[:OFFERS_SHOWN]
    marked = [(other, mark_differences(other.title, offer.title)) for other in shown]
    return Side(heading, product, marked, others.count() - len(marked))


def _category(appeal: Appeal) -> dict[str, Any]:
    offer = appeal.offer
    places = ((gettext("Filed under"), offer.category), (gettext("Wanted in"), appeal.category))
    earlier = standing_rulings().filter(offer=offer, finding__in=FILINGS)
    return {
        "shelves": [shelf_of(name, place, without=[offer.pk]) for name, place in places if place],
        "earlier_ruling": earlier.select_related("decision__curator").last(),
    }
