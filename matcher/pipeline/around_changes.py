"""Brings the stored scores around some offers up to date."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
from django.db import transaction

from common.arrays import Ints
from common.progress import Progress
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from matcher.core.automation.findings import Finding
from matcher.core.graph import distinct, no_pairs, split_keys
from matcher.grouping.imported_groups import keys_inside
from matcher.models import OfferState
from matcher.pipeline.candidates import find_candidates
from matcher.pipeline.changes import Changes, mark_ungrouped, record_scored
from matcher.pipeline.closure import compare_groups
from matcher.pipeline.scoring import judge_pairs, weigh_waiting
from matcher.store.offers import id_array
from matcher.store.pair_table import PairTable, store_pairs
from matcher.store.stored_models import Models
from matcher.store.surroundings import (
    fitting_offers,
    in_earnest,
    is_possible,
    surroundings,
)

CHANGES_AT_ONCE = 5000


def score_neighbourhoods(
    changes: Changes,
    models: Models,
    progress: Progress,
    *,
    also: Ints | None = None,
    widely: bool = False,
) -> None:
    """`also` are the keys of further pairs of the changed offers, to compare if they are new.
    `widely` reads the surroundings of their unlikely candidates too.
    """
    found = find_candidates(changes.reworded, models, progress, beside_run=changes.provisional)
    found = np.r_[found, keys_inside(changes.reworded), no_pairs() if also is None else also]
    if changes.provisional:
        # An offer that waits for the long run has no rivals yet, and would look too good a match.
        scored = OfferState.objects.filter(offer__among=distinct(np.r_[split_keys(found)]))
        ready = np.r_[changes.offer_ids, id_array(scored.values_list("offer", flat=True))]
        found = found[np.isin(split_keys(found), ready).all(axis=0)]
    parts = np.array_split(changes.offer_ids, -(-len(changes.offer_ids) // CHANGES_AT_ONCE))
    for part in parts:
        some = replace(changes, offer_ids=part, reworded=np.intersect1d(changes.reworded, part))
        own = found[np.isin(split_keys(found), part).any(axis=0)]
        before, after, affected = _rescore_around(some, own, models, progress, widely=widely)
        with transaction.atomic() if len(changes.offer_ids) <= MOST_FRESH_OFFERS else nullcontext():
            mark_ungrouped(affected)
            store_pairs(before, after, progress)
            mark_ungrouped(np.setdiff1d(affected, changes.offer_ids))
            if part is parts[-1]:
                record_scored(changes)


def _rescore_around(
    changes: Changes, found: Ints, models: Models, progress: Progress, *, widely: bool
) -> tuple[PairTable, PairTable, Ints]:
    """Some pairs as they are stored and as they should be, and the offers that it bears on."""
    changed = changes.offer_ids
    stored = PairTable.touching(changed)
    own = _with_changes(stored, changes, found)
    weigh_waiting(own, models, progress)
    read = changed

    def touching(offer_ids: Ints) -> PairTable:
        nonlocal read
        stored.merge(PairTable.touching(np.setdiff1d(offer_ids, read, True)))
        read = np.union1d(read, offer_ids)
        table = stored.select(stored.touches(offer_ids) & ~stored.touches(changed))
        table.merge(own.select(own.touches(offer_ids)))
        return table

    def renewed(table: PairTable) -> PairTable:
        worth_it = in_earnest(table) | (table.rows["id"] == 0)
        return table.select(table.touches(changed) | (table.touches(affected) & worth_it))

    near = (each.select(in_earnest(each)).offers() for each in (stored, own))
    affected = distinct(np.concatenate([changed, *near]))
    fitting = np.union1d(fitting_offers(stored), fitting_offers(own))
    table = touching(fitting)
    proofs = table.select(Finding.EXPLAINED.among(table.rows["findings"]))
    affected = np.union1d(affected, np.intersect1d(fitting, proofs.offers()))
    table = touching(affected)
    possible = table.touches(changed) & is_possible(table)
    central = np.union1d(affected, table.select(in_earnest(table) | possible).offers())
    central = np.union1d(central, own.offers()) if widely else central
    table = surroundings(central, touching, beside=own.offers(), steps=1)
    weigh_waiting(table, models, progress)
    judge_pairs(table, models, of=affected)
    if len(changes.reworded):
        compare_groups(table, models, progress, among=changed if changes.provisional else affected)
    return renewed(stored), renewed(table), affected


def _with_changes(stored: PairTable, changes: Changes, found: Ints) -> PairTable:
    table = stored.select(~stored.touches(changes.reworded))
    table.add(found)
    table.rows["evidence"] = np.nan
    return table
