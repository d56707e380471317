"""What became of an offer, as its seller may see it.

The engines' own reasons are for curators, and quote other offers. The sentences here are fixed:
they quote nothing but the shop's categories, and rest only on offers that shoppers can see.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext, gettext_lazy
from rapidfuzz import fuzz, utils

from anomalies.models import Assessment, Reason
from anomalies.selectors import flagged
from catalog.models import Category, Offer
from catalog.models.offers import MARKED
from catalog.products.plain_sql import product_keys
from catalog.selectors import shown
from catalog.taxonomy.category_names import own_category_ids
from catalog.taxonomy.selectors import left_by_reverts
from catalog.text import searchable
from matcher.models import Judgement, Pair
from matcher.review.missing import (
    ADVICE,
    Missing,
    missing_from,
    unclear_about,
    unclear_decisions,
)
from matcher.work import is_matched
from partners.offers.unpublished import Known, last_known
from publishing.withheld import Shadow
from publishing.working import records_of

_PEER_FIELDS = ("title", "gtin", "brand", "mpn")


class Basis(StrEnum):
    PENDING = "pending"
    ALONE = "alone"
    AUTOMATIC = "automatic"
    CURATOR = "curator"
    IMPORTED = "imported"
    UNPUBLISHED = "unpublished"


_BASES = {
    Basis.PENDING: gettext_lazy("It has not been compared with other offers yet."),
    Basis.ALONE: gettext_lazy("No other offer on sale is known to be the same product."),
    Basis.AUTOMATIC: gettext_lazy(
        "It was matched automatically with other offers of this product."
    ),
    Basis.CURATOR: gettext_lazy(
        "A curator confirmed that it is the same as another offer of this product."
    ),
    Basis.IMPORTED: gettext_lazy("The marketplace's own catalog lists it under this product."),
    Basis.UNPUBLISHED: gettext_lazy("The marketplace is not publishing matches here for now."),
}
# By whether it is dearer, and whether it was compared within its product.
_PRICE_DOUBTS = {
    (True, True): gettext_lazy("The price is far above the usual one for this product."),
    (True, False): gettext_lazy("The price is far above the usual one in its category."),
    (False, True): gettext_lazy("The price is far below the usual one for this product."),
    (False, False): gettext_lazy("The price is far below the usual one in its category."),
}
DETAILS = "details"
_FLAG_LABELS = {
    (DETAILS, True): gettext_lazy("Details missing"),
    (Reason.CATEGORY.value, False): gettext_lazy("Category in doubt"),
    (Reason.PHOTO.value, False): gettext_lazy("Photo in doubt"),
    (Reason.PRICE.value, False): gettext_lazy("Price in doubt"),
    (Reason.PHOTO.value, True): gettext_lazy("Photo is wrong"),
    (Reason.PRICE.value, True): gettext_lazy("Price is wrong"),
}


@dataclass(frozen=True)
class Flag:
    kind: str  # category, photo, price or details
    reason: str
    # Whether a curator has agreed. Until then it is a suspicion, and changes nothing.
    confirmed: bool
    suggested_category: str | None = None
    missing: tuple[str, ...] = ()

    @property
    def tone(self) -> str:
        return "bad" if self.confirmed and self.kind != DETAILS else "warn"

    @property
    def label(self) -> str:
        return str(_FLAG_LABELS[self.kind, self.confirmed])


@dataclass(frozen=True)
class Standing:
    product: str | None
    product_title: str | None
    matched: bool
    basis: Basis
    reasons: list[str]
    other_offers: int
    category: str | None
    category_reason: str
    flags: list[Flag]


class _Peer(NamedTuple):
    """The likeliest of the listed offers that were compared with one, in its product."""

    photo: float | None
    title: str
    gtin: str
    brand: str
    mpn: str


def standings(offers: Iterable[Offer]) -> dict[int, Standing]:
    """For a page of offers, by their keys."""
    keys = [offer.pk for offer in offers]
    fresh = Offer.objects.filter(pk__in=keys).defer("description", "sent", "search_text")
    loaded = list(fresh.select_related("product", "seller", "category", "match_state"))
    listed = shown().filter(product__in={each.product_id for each in loaded})
    sizes = dict(listed.values_list("product").annotate(Count("pk")))
    peers, confirmed, doubts = _closest_peers(keys), _confirmed(keys), _doubts(keys)
    lacks = missing_from(unclear_about(keys))
    records = records_of(sizes)
    named = product_keys({offer.for_product for offer in loaded} - {""})

    found = {}
    for offer in loaded:
        others = sizes.get(offer.product_id, 0) - (
            offer.withdrawn_at is None and offer.seller.suspended_at is None
        )
        basis = _basis(offer, has_company=others > 0, is_confirmed=offer.pk in confirmed)
        found[offer.pk] = Standing(
            product=offer.product.public_id,
            product_title=record.title.text
            if (record := records.get(offer.product_id))
            else offer.title,
            matched=is_matched(offer),
            basis=basis,
            reasons=[
                str(_BASES[basis]),
                *_naming(offer, named),
                *_likenesses(offer, peers.get(offer.pk)),
            ],
            other_offers=others,
            category=offer.category.path if offer.category else None,
            category_reason=_category_reason(offer),
            flags=[*_marks(offer), *_lacking(lacks.get(offer.pk, ())), *doubts[offer.pk]],
        )
    return found | {pk: _unpublished(known) for pk, known in last_known(keys).items()}


def with_flags(offers: QuerySet[Offer], *, wanted: bool = True) -> QuerySet[Offer]:
    """Those whose standing has a flag, or those whose standing has none."""
    # Each kind has an index. With OR between them, the database would read every offer.
    suspected = flagged(Offer.objects.exclude(assessment=None)).values_list("pk", flat=True)
    marked = offers.filter(MARKED).order_by().values_list("pk", flat=True)
    keys = {*suspected.union(marked, all=True), *missing_from(unclear_decisions())}
    has_flag = Q(pk__among=keys)
    if shadow := Shadow():
        has_flag &= ~Q(category__in=shadow.category_ids)
        has_flag &= ~Q(pk__in=shadow.offers(offers.filter(has_flag).values_list("pk", flat=True)))
    return offers.filter(has_flag if wanted else ~has_flag)


def _unpublished(known: Known) -> Standing:
    return Standing(
        product=known.product,
        product_title=known.title,
        matched=False,
        basis=Basis.UNPUBLISHED,
        reasons=[str(_BASES[Basis.UNPUBLISHED])],
        other_offers=known.other_offers,
        category=known.category,
        category_reason=gettext("The marketplace is not publishing categories here for now."),
        flags=[],
    )


def _basis(offer: Offer, *, has_company: bool, is_confirmed: bool) -> Basis:
    if offer.imported_product_id == offer.product_id:
        return Basis.IMPORTED
    if has_company:
        return Basis.CURATOR if is_confirmed else Basis.AUTOMATIC
    return Basis.ALONE if is_matched(offer) else Basis.PENDING


def _inside_product(keys: Collection[int]) -> Iterator[tuple[str, str, Q]]:
    for own, other in (("left", "right"), ("right", "left")):
        wanted = {f"{own}__in": keys, f"{other}__withdrawn_at": None}
        wanted[f"{other}__seller__suspended_at"] = None
        yield own, other, Q(left__product=F("right__product"), **wanted)


def _closest_peers(keys: Collection[int]) -> dict[int, _Peer]:
    rows = [
        row
        for own, other, inside in _inside_product(keys)
        for row in Pair.objects.filter(inside).values_list(
            own, "probability", "photo", *(f"{other}__{name}" for name in _PEER_FIELDS)
        )
    ]
    return {row[0]: _Peer(*row[2:]) for row in sorted(rows, key=lambda row: row[1])}


def _confirmed(keys: Collection[int]) -> set[int]:
    # An audited match goes on reading as automatic, or a seller could tell which were sampled.
    answers = Judgement.objects.filter(same=True, audited_probability=None)
    return {
        key
        for own, _, inside in _inside_product(keys)
        for key in answers.filter(inside).values_list(own, flat=True)
    }


def _naming(offer: Offer, products: Mapping[str, int]) -> Iterator[str]:
    if not offer.for_product:
        return
    if offer.for_product not in products:
        yield gettext("The product that you named does not exist.")
    elif products[offer.for_product] == offer.product_id:
        yield gettext("It is in the product that you named.")
    elif is_matched(offer):
        yield gettext(
            "It has not joined the product that you named: it differs from that, "
            "or waits for a curator."
        )


def _likenesses(offer: Offer, peer: _Peer | None) -> Iterator[str]:
    if peer is None:
        return
    if offer.gtin and offer.gtin == peer.gtin:
        yield gettext("The barcode is the same.")
    if offer.mpn and searchable(offer.mpn) == searchable(peer.mpn):
        yield gettext("The part number is the same.")
    if offer.brand and searchable(offer.brand) == searchable(peer.brand):
        yield gettext("The brand is the same.")
    titles = [utils.default_process(searchable(each.title)) for each in (offer, peer)]
    if fuzz.token_sort_ratio(*titles) >= 90:
        yield gettext("The titles are nearly the same.")
    elif fuzz.token_set_ratio(*titles) >= 70:
        yield gettext("The titles have much in common.")
    if peer.photo is not None and peer.photo > 0:
        yield gettext("The photos look alike.")


def _category_reason(offer: Offer) -> str:
    if offer.category_id is None:
        return gettext("It has no category. Send one in your next file.")
    if offer.corrected_category_id == offer.category_id:
        return gettext("A curator filed it here.")
    if offer.sent_category_id not in (None, offer.category_id):
        return gettext("This is the marketplace's name for the category that you sent.")
    return gettext("It is filed as you sent it.")


def _marks(offer: Offer) -> Iterator[Flag]:
    if offer.photo_is_wrong:
        reason = gettext("A curator found that the photo shows something else. Send another photo.")
        yield Flag(Reason.PHOTO.value, reason, confirmed=True)
    if offer.price_is_wrong:
        reason = gettext("A curator found the price to be a mistake. Send a clearly different one.")
        yield Flag(Reason.PRICE.value, reason, confirmed=True)


def _lacking(missing: Collection[Missing]) -> Iterator[Flag]:
    if missing := sorted(missing):
        reason = gettext("A curator could not tell whether it is the same as another offer.")
        yield Flag(
            DETAILS,
            " ".join([reason, *(str(ADVICE[each]) for each in missing)]),
            confirmed=True,
            missing=tuple(each.name.lower() for each in missing),
        )


def _doubts(keys: Collection[int]) -> dict[int, list[Flag]]:
    suspected = Assessment.objects.filter(offer__in=flagged(Offer.objects.filter(pk__in=keys)))
    assessments = list(suspected)
    suggested = {category for each in assessments for category, _ in each.suggestions}
    # A seller's own names for categories are not the shop's, and no shopper sees them.
    shown = suggested - own_category_ids() - left_by_reverts() if suggested else ()
    paths = dict(Category.objects.filter(pk__in=shown).values_list("pk", "path"))
    doubts = defaultdict(list)
    for each in assessments:
        likeliest = next((paths[pk] for pk, _ in each.suggestions if pk in paths), None)
        doubts[each.offer_id].append(_doubt(each, likeliest))
    return doubts


def _doubt(assessment: Assessment, likeliest: str | None) -> Flag:
    if assessment.reason == Reason.PHOTO:
        reason = gettext("The photo does not seem to show what the title describes.")
        return Flag(Reason.PHOTO.value, reason, confirmed=False)
    if assessment.reason == Reason.PRICE:
        # Without the factor, from which another seller's price could be worked out.
        is_dearer = (assessment.price_factor or 1) >= 1
        reason = str(_PRICE_DOUBTS[is_dearer, assessment.price_against_product])
        return Flag(Reason.PRICE.value, reason, confirmed=False)
    reason = gettext("It is unlike the other offers in its category.")
    if likeliest:
        reason += " " + gettext("It may belong in “%(category)s”.") % {"category": likeliest}
    return Flag(Reason.CATEGORY.value, reason, confirmed=False, suggested_category=likeliest)
