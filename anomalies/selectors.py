"""What the engine, its pages and its exports read about flags and rulings."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import F, IntegerField, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from anomalies import names
from anomalies.models import Assessment, Finding, Reason, Ruling
from catalog.models import Category, Offer, Seller
from catalog.taxonomy.category_names import own_category_ids
from catalog.taxonomy.selectors import left_by_reverts
from common.bulk import BATCH_SIZE
from reviews.models import ReviewItem
from reviews.selectors import open_items

SMALLEST_FLOOD = 6
PROPOSED_CATEGORIES = 3
# Less likely than this, a category for an unfiled offer is a guess by a few letters.
WORTH_SUGGESTING = 0.05
# Unfiled offers wait behind every flag: their priority lies below this, and a flag's above.
FLAG_PRIORITY = 0.0


class UnmappedName(NamedTuple):
    seller: Seller
    name: str
    count: int  # type: ignore[assignment]
    proposed: list[Category]


def _unchanged(field: str) -> Q:
    return Q(**{field: F(f"offer__{field}")}) | Q(**{field: None, f"offer__{field}": None})


def standing_rulings() -> QuerySet[Ruling]:
    """Those still about the offer as it is now, oldest first."""
    filed_as_seen = Q(title=F("offer__title")) & _unchanged("category")
    # A photo that was still on its way when the curator answered is no change.
    photo_as_seen = _unchanged("photo") | Q(photo=None)
    return Ruling.objects.filter(
        Q(filed_as_seen, finding__in=(Finding.BELONGS, Finding.MOVE, Finding.STAYS))
        | Q(filed_as_seen, photo_as_seen, finding=Finding.REFERENCE)
        | Q(_unchanged("photo"), finding=Finding.WRONG_PHOTO, offer__photo_is_wrong=True)
        | Q(_unchanged("price"), finding=Finding.WRONG_PRICE, offer__price_is_wrong=True)
    ).order_by("pk")


def reference_offer_ids() -> list[int]:
    references = standing_rulings().filter(finding=Finding.REFERENCE, offer__photo_is_wrong=False)
    return list(dict.fromkeys(references.values_list("offer", flat=True)))


def flagged(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    """Those that wait for a curator under suspicion. Having no category is none."""
    return offers.filter(pk__in=_asked_about(_open_flags()))


def unmapped_names() -> list[UnmappedName]:
    """Sellers' own names, the most used first, each with where its offers seem to belong."""
    own = own_category_ids()
    offers = Offer.objects.filter(category__in=own)
    counts: Counter[tuple[int, int]] = Counter()
    votes: dict[tuple[int, int], dict[int, float]] = defaultdict(lambda: defaultdict(float))
    rows = offers.values_list("seller", "category", "assessment__suggestions")
    for seller, name, suggestions in rows.iterator(BATCH_SIZE):
        counts[seller, name] += 1
        for category, likelihood in suggestions or ():
            if category not in own:
                votes[seller, name][category] += likelihood
    if not counts:
        return []

    sellers, categories = Seller.objects.in_bulk(), Category.objects.in_bulk()
    found, usable = [], categories.keys() - left_by_reverts()
    for (seller, name), count in counts.items():
        tally = votes[seller, name]
        best = sorted(filter(usable.__contains__, tally), key=tally.__getitem__, reverse=True)
        proposed = [categories[pk] for pk in best[:PROPOSED_CATEGORIES]]
        found.append(UnmappedName(sellers[seller], categories[name].path, count, proposed))
    return sorted(found, key=lambda each: (-each.count, each.seller.name, each.name))


def flood_of(item: ReviewItem) -> list[ReviewItem]:
    """The open flags of its category that point where this one does, itself among them.

    Empty unless they are many.
    """
    misfiled = Assessment.objects.filter(reason=Reason.CATEGORY, offer__category=item.category_id)
    own = misfiled.filter(offer=item.payload["offer"]).values_list("suggestions", flat=True).first()
    if not own:
        return []
    items = _open_flags().filter(category=item.category_id)
    rows = misfiled.filter(offer__in=_asked_about(items)).values_list("offer", "suggestions")
    alike = {offer for offer, suggested in rows if suggested and suggested[0][0] == own[0][0]}
    if len(alike) < SMALLEST_FLOOD or item.payload["offer"] not in alike:
        return []
    return [each for each in items if each.payload["offer"] in alike]


def _open_flags() -> QuerySet[ReviewItem]:
    return open_items(names.QUEUE).filter(priority__gte=FLAG_PRIORITY)


def _asked_about(items: QuerySet[ReviewItem]) -> QuerySet[ReviewItem, Any]:
    return items.order_by().values(offer=Cast(KT("payload__offer"), IntegerField()))


def settled_reasons(offer_ids: Collection[int] | None = None) -> dict[int, set[str]]:
    """For these offers, or for all, the reasons for which each is not to be asked about again."""
    settled: dict[int, set[str]] = defaultdict(set)
    filings = standing_rulings().exclude(finding__in=(Finding.WRONG_PHOTO, Finding.WRONG_PRICE))
    if offer_ids is not None:
        filings = filings.filter(offer__among=offer_ids)
    for offer, finding, photo, photo_now, price, price_now in filings.values_list(
        "offer", "finding", "photo", "offer__photo", "price", "offer__price"
    ):
        settled[offer] |= {Reason.CATEGORY, Reason.UNFILED}
        # Whoever moves or keeps an offer has said nothing of its photo and price.
        if finding not in (Finding.MOVE, Finding.STAYS):
            if photo == photo_now:
                settled[offer].add(Reason.PHOTO)
            if price == price_now:
                settled[offer].add(Reason.PRICE)
    return settled
