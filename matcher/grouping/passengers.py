"""Which offers are passengers: they stay with their product, and their scores link nothing."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np
from django.db.models import Q

from catalog.models import Offer
from catalog.selectors import suspended_sellers
from common.bulk import batches
from engines.runs.culprits.selectors import aside_ids
from matcher.core.clustering.frozen import plan_with_passengers
from matcher.core.offer import Flags, Ints
from matcher.names import JOB, REVERTED
from matcher.store.offers import Offers
from matcher.store.pair_table import OFFERS_AT_ONCE


def _of_suspended_sellers(offers: Offers) -> Flags:
    return np.isin(offers.sellers, list(suspended_sellers()))


def _reverted(offers: Offers) -> Flags:
    """Created by a reverted import, or given back values that have yet to be scored."""
    reverted = Offer.objects.filter(Q(is_reverted=True) | Q(match_state__text_digest=REVERTED))
    keys = reverted.values_list("pk", flat=True)
    asked = batches(offers.ids.tolist(), OFFERS_AT_ONCE)
    found = [pk for batch in asked for pk in keys.filter(pk__among=batch)]
    return np.isin(offers.ids, found)


def _set_aside(offers: Offers) -> Flags:
    return np.isin(offers.ids, list(aside_ids(JOB)))


# Each names some of the offers given. Another reason to be a passenger is one more function here.
REASONS: tuple[Callable[[Offers], Flags], ...] = (
    _of_suspended_sellers,
    _reverted,
    _set_aside,
)


def passengers_among(offers: Offers) -> Flags:
    return np.asarray(np.any([reason(offers) for reason in REASONS], axis=0))


def planner_for(offers: Offers, *, decided: Collection[int] = ()) -> Callable[..., Ints]:
    """What stands in for `plan_groups` with these offers.

    `decided` are the offers that a decision or its undoing names. If a passenger is among them, the
    passengers of its product go by their scores this once, or an undo could not put them back.
    """
    passengers = passengers_among(offers)
    named = passengers & np.isin(offers.ids, list(decided))
    unseated = passengers & np.isin(offers.products, offers.products[named])
    return partial(
        plan_with_passengers, passengers=passengers, unseated=unseated, products=offers.products
    )
