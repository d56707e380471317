"""A product's siblings: the other variants of its model, by sellers' item groups and curators."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from django.db.models import Q

from catalog.models import Offer
from catalog.text import fold
from matcher import names
from matcher.core.offer import PlainOffer
from matcher.review.differences import mark_differences
from matcher.store.offers import id_array, load_offers
from matcher.words.spec_wording import MODEL_CODE, product_specs, translated, worded_specs
from reviews.models import Status
from reviews.selectors import standing_decisions

MOST_OFFERS_READ = 200


@dataclass(frozen=True)
class Difference:
    label: str
    theirs: str
    ours: str


@dataclass(frozen=True)
class Sibling:
    offer: Offer
    differences: list[Difference]


def read_attributes(offers: Sequence[Offer]) -> dict[str, str]:
    """What a product's offers say of it in their titles, descriptions and columns."""
    offers = offers[:MOST_OFFERS_READ]
    plain_offers = _plain(offers)
    specs = product_specs(plain_offers[offer.pk] for offer in offers)
    return {translated(label): translated(text) for label, text in specs.items()}


def siblings_of(offers: Sequence[Offer]) -> list[Sibling]:
    """One for each other product, compared with the offer in this one that ties it there."""
    ties: dict[int, tuple[Offer, Offer]] = {}
    for theirs, ours in (*_in_item_groups(offers), *_decided(offers)):
        ties.setdefault(theirs.product_id, (theirs, ours))
    plain_offers = _plain([offer for tie in ties.values() for offer in tie]) if ties else {}
    return [
        Sibling(theirs, _differences(plain_offers[theirs.pk], plain_offers[ours.pk]))
        for theirs, ours in ties.values()
    ]


def _in_item_groups(offers: Sequence[Offer]) -> list[tuple[Offer, Offer]]:
    own: dict[tuple[int, str], Offer] = {}
    for offer in offers:
        if offer.item_group_id and len(own) < MOST_OFFERS_READ:
            own.setdefault((offer.seller_id, offer.item_group_id), offer)
    if not own:
        return []
    grouped = Q(*(Q(seller=seller, item_group_id=group) for seller, group in own), _connector=Q.OR)
    others = Offer.objects.filter(grouped).exclude(product=offers[0].product_id)
    return [
        (offer, own[offer.seller_id, offer.item_group_id])
        for offer in others.select_related("product").order_by("pk")[:MOST_OFFERS_READ]
    ]


def _decided(offers: Sequence[Offer]) -> list[tuple[Offer, Offer]]:
    own = {offer.pk: offer for offer in offers}
    about = Q(item__first_offer__among=own) | Q(item__second_offer__among=own)
    answers = standing_decisions(names.QUEUE).filter(about, verdict=names.VARIANT)
    # A second reviewer must not read the first answer here.
    answers = answers.exclude(twin__status=Status.OPEN).order_by("pk")
    pairs = answers.values_list("item__first_offer", "item__second_offer")[:MOST_OFFERS_READ]
    ours = {a: own[b] for pair in pairs for a, b in (pair, pair[::-1]) if a not in own}
    others = Offer.objects.filter(pk__in=ours).select_related("product").order_by("pk")
    return [(offer, ours[offer.pk]) for offer in others]


def _plain(offers: Sequence[Offer]) -> dict[int, PlainOffer]:
    ids = id_array(offer.pk for offer in offers)
    return dict(zip(ids.tolist(), load_offers(ids), strict=True))


def _differences(theirs: PlainOffer, ours: PlainOffer) -> list[Difference]:
    """By what was read; failing that by the seller's columns, or else by the titles' words."""
    read = _differing(worded_specs(theirs), worded_specs(ours))
    found = (
        [each for each in read if each.label != MODEL_CODE]
        or _differing(_columns(theirs), _columns(ours))
        or _differing(_own_words(theirs, ours), _own_words(ours, theirs))
        or read
    )
    return [Difference(*map(translated, astuple(each))) for each in found]


def _differing(theirs: dict[str, str], ours: dict[str, str]) -> list[Difference]:
    both = (Difference(name, theirs.get(name, ""), ours.get(name, "")) for name in theirs | ours)
    return [each for each in both if fold(each.theirs) != fold(each.ours)]


def _columns(offer: PlainOffer) -> dict[str, str]:
    return {name.replace("_", " ").capitalize(): text for name, text in offer.attributes.items()}


def _own_words(offer: PlainOffer, other: PlainOffer) -> dict[str, str]:
    spans = mark_differences(offer.title, other.title)
    return {"Title": " ".join(span.text for span in spans if span.differs)}
