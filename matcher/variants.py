"""What the matcher tells families, and how its questions follow them."""

from collections.abc import Collection, Iterator

from django.db.models import Q

from catalog.families.evidence import Link
from catalog.families.selectors import places_of
from catalog.models import Offer
from catalog.products import membership
from common.bulk import batches
from jobs.locks import lock
from jobs.models import Event
from matcher import names
from matcher.models import LIKE_VARIANTS, Pair, Question
from reviews.selectors import standing_decisions


def links_between_variants(offer_ids: Collection[int]) -> Iterator[Link]:
    # Each side has an index of its own.
    alike = Pair.objects.filter(LIKE_VARIANTS).values_list("left", "right")
    for pair in alike.filter(left__among=offer_ids).union(alike.filter(right__among=offer_ids)):
        yield Link(*pair, by_curator=False)
    about = Q(item__first_offer__among=offer_ids) | Q(item__second_offer__among=offer_ids)
    answers = standing_decisions(names.QUEUE).filter(about, verdict=names.VARIANT)
    for pair in answers.values_list("item__first_offer", "item__second_offer"):
        yield Link(*pair, by_curator=True)


def hear_of_families(events: list[Event]) -> None:
    """Nobody is asked whether two variants are the same, until they are no longer variants."""
    changed, loosened = (
        {key for event in events for key in event.payload[name]}
        for name in ("product_ids", "loosened")
    )
    for batch in batches(sorted(changed)):
        offers = Offer.objects.filter(product__among=batch).values_list("pk", flat=True)
        ids = list(offers)
        asked = Question.objects.filter(Q(left__among=ids) | Q(right__among=ids))
        ordinary = asked.filter(reopened=False, audited_probability=None)
        rows = list(ordinary.values_list("left", "right", "pk", "left__product", "right__product"))
        places = places_of({product for row in rows for product in row[3:]})
        settled = [
            row[:3]
            for row in rows
            if row[3] in places
            and row[4] in places
            and places[row[3]].is_other_variant(places[row[4]])
        ]
        if settled or not loosened.isdisjoint(batch):
            from matcher.review.questions.planning import follow_families

            lock(membership.LOCK)
            follow_families(settled=settled, loosened=loosened.intersection(batch))
