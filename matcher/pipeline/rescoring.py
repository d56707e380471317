"""Brings the stored scores up to date: those around some offers, or the whole catalog's."""

import hashlib
from contextlib import nullcontext
from dataclasses import asdict, replace

import numpy as np
from django.db import transaction

from common.arrays import Ints
from common.progress import Progress
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from matcher.core.automation.cells import cell_numbers
from matcher.core.automation.thresholds import Automation
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import distinct, split_keys
from matcher.engine import ENGINE
from matcher.grouping.imported_groups import keys_inside
from matcher.models import CatalogState, Judgement, OfferState
from matcher.pipeline.candidates import find_candidates
from matcher.pipeline.changes import Changes, mark_ungrouped, record_scored
from matcher.pipeline.closure import compare_groups
from matcher.pipeline.material import Material
from matcher.pipeline.scoring import score_pairs
from matcher.pipeline.training import train
from matcher.review.questions.audit_results import audit_results
from matcher.store.departments import Departments
from matcher.store.offers import Offers, id_array, keys_of
from matcher.store.pair_table import PairTable, store_pairs
from matcher.store.stored_models import Models


def scoring_fingerprint(models: Models, material: Material) -> str:
    return hashlib.sha256(f"{models.version.pk} {material.knowledge}".encode()).hexdigest()


def score_neighbourhoods(changes: Changes, models: Models, progress: Progress) -> None:
    found = np.r_[
        find_candidates(changes.reworded, models, progress), keys_inside(changes.reworded)
    ]
    if changes.provisional:
        # An offer that waits for the long run has no rivals yet, and would look too good a match.
        scored = OfferState.objects.filter(offer__among=distinct(np.r_[split_keys(found)]))
        ready = np.r_[changes.offer_ids, id_array(scored.values_list("offer", flat=True))]
        found = found[np.isin(split_keys(found), ready).all(axis=0)]
    stored = PairTable.around(distinct(np.r_[changes.offer_ids, *split_keys(found)]))
    table = _with_changes(stored, changes, found)
    near = [pairs.select(pairs.touches(changes.offer_ids)).offers() for pairs in (stored, table)]
    affected = distinct(np.concatenate([changes.offer_ids, *near]))
    score_pairs(table, models, progress)
    if len(changes.reworded):
        among = changes.offer_ids if changes.provisional else affected
        compare_groups(table, models, progress, among=among)
    before, after = (pairs.select(pairs.touches(affected)) for pairs in (stored, table))
    del stored, table

    with transaction.atomic() if len(changes.offer_ids) <= MOST_FRESH_OFFERS else nullcontext():
        mark_ungrouped(affected)
        store_pairs(before, after, progress)
        mark_ungrouped(np.setdiff1d(affected, changes.offer_ids))
        record_scored(changes)


def score_catalog(
    changes: Changes,
    material: Material,
    models: Models | None,
    *,
    retrain: bool,
    progress: Progress,
) -> Models:
    stored_networks, departments = CatalogState.load().networks, Departments()
    stored = PairTable.everything()
    table = _with_changes(stored, changes, find_candidates(changes.reworded, models, progress))
    table.add(np.r_[keys_of(Judgement.objects.values_list("left", "right")), keys_inside()])
    if models is None or stored_networks != models.networks.key:
        table.forget_outputs()
    table.rows["evidence"] = np.nan
    if retrain or models is None:
        models, table = train(material, table, models, departments, progress)
        if len(changes.offer_ids) > MOST_FRESH_OFFERS:
            ENGINE.request_fresh_run()
    same_networks = stored_networks == models.networks.key
    score_pairs(table, models, progress)
    if len(changes.reworded) or not same_networks:
        compare_groups(table, models, progress)

    # Should the run die while writing, the next one must trust none of the stored scores.
    CatalogState.note(scored_under="", networks=stored_networks if same_networks else None)
    store_pairs(stored, table, progress)
    priors, automation = models.decision.priors, _estimate_automation(table, models, departments)
    sellers = [*map(str, priors.sellers), "new"]
    record_scored(changes)
    CatalogState.note(
        relisting=dict(zip(sellers, priors.relisting.tolist(), strict=True)),
        automation=asdict(automation),
        scored_under=scoring_fingerprint(models, material),
        networks=models.networks.key,
    )
    return models


def _with_changes(stored: PairTable, changes: Changes, found: Ints) -> PairTable:
    table = stored.select(~stored.touches(changes.reworded))
    table.add(found)
    table.rows["evidence"][table.touches(changes.offer_ids)] = np.nan
    return table


def _estimate_automation(table: PairTable, models: Models, departments: Departments) -> Automation:
    offers = Offers.load(table.offers())
    graph = offers.graph(table.keys)
    undecided = np.isnan(offers.knowledge().labels(graph.left, graph.right))
    clear = undecided & (table.rows["conflict"] == Conflict.NONE)
    own = departments.of_each(offers.categories)[graph.left[clear]]
    estimate = Automation.estimate(
        table.rows["probability"][clear],
        answers=models.version.statistics["calibrated_on"],
        cells=cell_numbers(own, table.rows["findings"][clear]),
        records=models.version.statistics["records"],
    )
    return replace(estimate, audits=audit_results(departments))
