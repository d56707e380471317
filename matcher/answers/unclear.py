"""Pairs that a curator could not tell from what the offers say."""

from collections.abc import Collection

from django.db.models import Q

from catalog.bulk import batches
from matcher import names
from matcher.core.listing import Ints
from matcher.listings import keys_of
from matcher.pair_table import OFFERS_AT_ONCE
from reviews.selectors import standing_decisions


def unclear_pairs(offer_ids: Collection[int]) -> Ints:
    """The keys of those that touch these offers. Their two products are not asked about."""
    pairs = standing_decisions(names.QUEUE).filter(verdict=names.UNCLEAR)
    rows = pairs.values_list("item__first_offer", "item__second_offer")
    return keys_of(
        [
            row
            for batch in batches(offer_ids, OFFERS_AT_ONCE)
            for row in rows.filter(Q(item__first_offer__in=batch) | Q(item__second_offer__in=batch))
        ]
    )
