"""One run: train what is behind, score what changed, regroup what that touches."""

import hashlib
from dataclasses import asdict, replace

import numpy as np
from django.db import transaction
from django.utils import timezone

from catalog.pause import unless_paused
from catalog.products import Cause
from jobs.progress import Progress
from matcher import names
from matcher.audits import audit_results
from matcher.core.automation import Automation
from matcher.core.conflicts import Conflict
from matcher.core.graph import split_keys
from matcher.imported_groups import keys_inside
from matcher.listings import Offers, keys_of
from matcher.models import CatalogState, Judgement
from matcher.pair_table import PairTable
from matcher.pipeline.changes import Changes, find_candidates, notice_changes, record_scored
from matcher.pipeline.grouping import group_offers
from matcher.pipeline.material import Material, is_behind
from matcher.pipeline.scoring import compare_groups, score_pairs
from matcher.pipeline.storing import store_pairs
from matcher.pipeline.training import train
from matcher.stored_models import Models
from modelstore.training_requests import reports_training


@unless_paused
@reports_training(names.DECISION_MODEL)
def run(*, progress: Progress, afresh: bool = False) -> None:
    cause = Cause("run", timezone.now().isoformat(timespec="seconds"))
    changes = notice_changes(cause, progress)
    material = Material.survey(progress, afresh=afresh)
    models = Models.active()
    behind = is_behind(material)
    outdated = models is not None and CatalogState.load().scored_under != _grounds(models, material)
    if behind or outdated:
        models = _score_catalog(changes, material, models, retrain=behind, progress=progress)
    elif models and len(changes.offer_ids):
        _score_neighbourhoods(changes, models, progress)
    else:
        record_scored(changes, regroup=changes.offer_ids)
    if not group_offers(version=models.version if models else None, progress=progress):
        progress.note(names.NOTHING_TO_DO)


def _grounds(models: Models, material: Material) -> str:
    return hashlib.sha256(f"{models.version.pk} {material.knowledge}".encode()).hexdigest()


def _with_changes(stored: PairTable, changes: Changes, found: np.ndarray) -> PairTable:
    table = stored.select(~stored.touches(changes.reworded))
    table.add(found)
    table.rows["evidence"][table.touches(changes.offer_ids)] = np.nan
    return table


def _score_neighbourhoods(changes: Changes, models: Models, progress: Progress) -> None:
    found = find_candidates(changes.reworded, models, progress)
    found = np.union1d(found, keys_inside(changes.reworded))
    stored = PairTable.around(np.union1d(changes.offer_ids, np.r_[split_keys(found)]))
    table = _with_changes(stored, changes, found)
    near = [pairs.select(pairs.touches(changes.offer_ids)).offers() for pairs in (stored, table)]
    affected = np.unique(np.concatenate([changes.offer_ids, *near]))
    score_pairs(table, models, progress)
    if len(changes.reworded):
        compare_groups(table, models, progress, among=affected)
    before, after = (pairs.select(pairs.touches(affected)) for pairs in (stored, table))
    record_scored(Changes.none(), regroup=affected)
    store_pairs(before, after, progress)
    record_scored(changes, regroup=after.offers())


def _score_catalog(
    changes: Changes,
    material: Material,
    models: Models | None,
    *,
    retrain: bool,
    progress: Progress,
) -> Models:
    state = CatalogState.load()
    stored = PairTable.everything()
    table = _with_changes(stored, changes, find_candidates(changes.reworded, models, progress))
    table.add(keys_of(Judgement.objects.values_list("left", "right")))
    table.add(keys_inside())
    if models is None or state.networks != models.networks.version.pk:
        table.rows["text"] = np.nan
    table.rows["evidence"] = np.nan
    if retrain or models is None:
        models, table = train(material, table, models, progress)
    score_pairs(table, models, progress)
    if len(changes.reworded) or state.networks != models.networks.version.pk:
        compare_groups(table, models, progress)

    # Should the run die while writing, the next one must trust none of the stored scores.
    same_networks = state.networks == models.networks.version.pk
    state.scored_under, state.networks = "", state.networks if same_networks else None
    state.save()
    store_pairs(stored, table, progress)
    habits = models.decision.habits
    state.relisting = dict(
        zip([*map(str, habits.sellers), "new"], habits.relisting.tolist(), strict=True)
    )
    state.automation = asdict(_estimate_automation(table, models))
    state.scored_under, state.networks = _grounds(models, material), models.networks.version.pk
    with transaction.atomic():
        state.save()
        record_scored(changes, regroup=changes.offer_ids)
    return models


def _estimate_automation(table: PairTable, models: Models) -> Automation:
    offers = Offers.load(table.offers())
    graph = offers.graph(table.keys)
    undecided = np.isnan(offers.knowledge().labels(graph.left, graph.right))
    probabilities = table.rows["probability"][undecided & (table.rows["conflict"] == Conflict.NONE)]
    estimate = Automation.estimate(
        probabilities, answers=models.version.statistics["calibrated_on"]
    )
    return replace(estimate, audits=audit_results())
