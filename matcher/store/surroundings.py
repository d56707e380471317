"""The pairs around some others: as many as it takes to score those as in the whole catalog."""

from collections.abc import Callable

import numpy as np

from catalog.models import Offer
from common.arrays import Flags, Ints
from common.bulk import batches
from matcher.core.automation.findings import Finding
from matcher.core.graph import distinct, split_keys
from matcher.models import Judgement
from matcher.store.offers import id_array, keys_of, rows_touching
from matcher.store.pair_table import NEGLIGIBLE, OFFERS_AT_ONCE, PairTable

# How far rivals of rivals are followed. Going further seldom moves a probability by 0.001.
STEPS_OUTWARD = 2
# Each step reaches much of a large catalog, so beyond so many pairs only the first is taken.
ENOUGH_PAIRS = 500_000
FEW_CANDIDATES = 4
# Log odds. A pair with less evidence is judged without its far offer's other unlikely pairs.
HOPELESS = -7

# The pairs that touch some offers, from the database or from a run's own files.
Touching = Callable[[Ints], PairTable]


def surroundings(
    offer_ids: Ints,
    touching: Touching = PairTable.touching,
    *,
    beside: Ints | None = None,
    steps: int = STEPS_OUTWARD,
) -> PairTable:
    """For scoring pairs among these offers: all pairs of theirs, and of the offers that are known
    to be the same, and from there outward those that have a chance.

    The offers `beside` them are the far ends of hopeless pairs, of which only such pairs are read.
    """
    reached = with_known_same(offer_ids)
    table = touching(reached)
    further = table.select(in_earnest(table)).offers()
    if beside is None:
        beside = _next_best(table, reached)
    for step in range(steps):
        asked = further if step else np.union1d(further, beside)
        found = touching(np.setdiff1d(asked, reached, True))
        found = found.select(in_earnest(found))
        table.merge(found)
        if len(table) > ENOUGH_PAIRS:
            break
        reached, further = np.union1d(reached, asked), found.select(found.touches(further)).offers()
    return table


def _next_best(table: PairTable, offer_ids: Ints) -> Ints:
    """The candidates of those with few likely ones. A pair counts by its lead over the next."""
    ends, counts = np.unique(split_keys(table.keys[in_earnest(table)]), return_counts=True)
    lonely = np.setdiff1d(offer_ids, ends[counts >= FEW_CANDIDATES], True)
    return table.select(table.touches(lonely) & (table.rows["evidence"] > 2 * NEGLIGIBLE)).offers()


def in_earnest(table: PairTable) -> Flags:
    """The pairs that bear on others, or have yet to be weighed."""
    proofs = table.rows["findings"] & (Finding.SAME_IDENTIFIER | Finding.EXPLAINED) > 0
    return np.asarray(~(table.rows["evidence"] <= NEGLIGIBLE) | proofs)


def is_possible(table: PairTable) -> Flags:
    return np.asarray(in_earnest(table) | (table.rows["evidence"] > HOPELESS))


def fitting_offers(table: PairTable) -> Ints:
    """Those that could be a short name for a candidate, however unlikely. That spoils a proof."""
    sides = zip(split_keys(table.keys), (Finding.LEFT_FITS, Finding.RIGHT_FITS), strict=True)
    return distinct(
        np.concatenate([ids[fits.among(table.rows["findings"])] for ids, fits in sides])
    )


def with_known_same(offer_ids: Ints) -> Ints:
    """These offers, and all that answers and imported products join to them."""
    reached, new = offer_ids, offer_ids
    same = Judgement.objects.filter(same=True)
    imported = Offer.objects.filter(imported_product__isnull=False)
    if not same.exists() and not imported.exists():
        return reached
    while len(new):
        found = list(split_keys(keys_of(rows_touching(same, new.tolist()))))
        for batch in batches(new.tolist(), OFFERS_AT_ONCE):
            products = imported.filter(pk__among=batch).values("imported_product")
            mates = imported.filter(imported_product__in=products)
            found.append(id_array(mates.values_list("pk", flat=True)))
        new = np.setdiff1d(distinct(np.concatenate(found)), reached, True)
        reached = distinct(np.r_[reached, new])
    return reached
