"""Brings the stored scores up to date: those around some offers, or the whole catalog's."""

import hashlib
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict, replace

import numpy as np
from django.db import transaction
from django.db.models import Max

from catalog.extent import last_offer
from common.arrays import Ints
from common.bulk import refresh_statistics
from common.progress import SILENT, Progress
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from matcher.core.automation.cells import cell_numbers
from matcher.core.automation.findings import Finding
from matcher.core.automation.thresholds import LOOK_ALIKE, Automation
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import distinct, no_pairs, split_keys
from matcher.engine import ENGINE
from matcher.grouping.imported_groups import keys_inside
from matcher.models import CatalogState, Judgement, OfferState, Pair
from matcher.pipeline.candidates import find_candidates, stream_candidates
from matcher.pipeline.changes import Changes, mark_ungrouped, record_scored
from matcher.pipeline.closure import compare_groups
from matcher.pipeline.districts import score_districts
from matcher.pipeline.material import Material
from matcher.pipeline.sample import training_sample
from matcher.pipeline.scoring import judge_pairs, weigh_waiting
from matcher.pipeline.training import train
from matcher.review.questions.audit_results import audit_results
from matcher.store.departments import Departments
from matcher.store.offers import Offers, id_array, keys_of
from matcher.store.pair_table import ROWS_AT_ONCE, PairTable, store_pairs
from matcher.store.scratch_pairs import ScratchPairs
from matcher.store.stored_models import Models
from matcher.store.surroundings import (
    fitting_offers,
    in_earnest,
    surroundings,
    with_known_same,
)

CHANGES_AT_ONCE = 5000
# Log odds. A pair with less evidence is judged without its far offer's other unlikely pairs.
HOPELESS = -7


def scoring_fingerprint(models: Models, material: Material) -> str:
    return hashlib.sha256(f"{models.version.pk} {material.given}".encode()).hexdigest()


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
    possible = table.touches(changed) & (table.rows["evidence"] > HOPELESS)
    central = np.union1d(affected, table.select(in_earnest(table) | possible).offers())
    central = np.union1d(central, own.offers()) if widely else central
    table = surroundings(central, touching, beside=own.offers(), steps=1)
    weigh_waiting(table, models, progress)
    judge_pairs(table, models, of=affected)
    if len(changes.reworded):
        compare_groups(table, models, progress, among=changed if changes.provisional else affected)
    return renewed(stored), renewed(table), affected


def score_catalog(
    changes: Changes,
    material: Material,
    models: Models | None,
    *,
    retrain: bool,
    progress: Progress,
) -> Models:
    stored_networks, departments = CatalogState.load().networks, Departments()
    last_pair = Pair.objects.aggregate(pk=Max("pk", default=0))["pk"]
    judged = keys_of(Judgement.objects.values_list("left", "right"))
    with ScratchPairs.create(last_offer()) as pairs:
        unsearched = changes.reworded
        if retrain or models is None:
            search = _Search(changes, judged, models, stored_networks, progress)
            models, trial = train(
                material, *training_sample(search.touching), models, departments, progress
            )
            pairs.merge(trial)
            pairs.add(search.found)
            unsearched = search.unsearched
            del search, trial
            if len(changes.offer_ids) > MOST_FRESH_OFFERS:
                ENGINE.request_fresh_run()
        same_networks = stored_networks == models.networks.key
        for span in pairs.spans:
            stored = PairTable.within(span)
            pairs.merge(_to_weigh(stored, changes, same_networks=same_networks))
            pairs.add(keys_inside(np.arange(span.start, min(span.stop, pairs.last_offer + 1))))
        pairs.add(distinct(judged))
        for keys in stream_candidates(unsearched, models, progress):
            pairs.add(keys)
        compare = bool(len(changes.reworded)) or not same_networks
        score_districts(pairs, models, progress, compare_groups=compare)

        # Should the run die while writing, the next one must trust none of the stored scores.
        CatalogState.note(scored_under="", networks=stored_networks if same_networks else None)
        progress.stage("Storing scores", len(pairs))
        for span in pairs.spans:
            before, after = PairTable.within(span), pairs.within(span)
            # What the fast lane has added meanwhile stays.
            store_pairs(before.select(before.rows["id"] <= last_pair), after, SILENT)
            progress.advance(len(after))
        if len(pairs) > ROWS_AT_ONCE:
            refresh_statistics(Pair)
        automation = estimate_automation(map(pairs.within, pairs.spans), models, departments)
    record_scored(changes)
    note_scored(material, models, automation)
    return models


def note_scored(material: Material, models: Models, automation: Automation) -> None:
    """Every stored score now follows these models and this material."""
    priors = models.decision.priors
    sellers = [*map(str, priors.sellers), "new"]
    CatalogState.note(
        relisting=dict(zip(sellers, priors.relisting.tolist(), strict=True)),
        automation=asdict(automation),
        scored_under=scoring_fingerprint(models, material),
        scored_answers=material.judged.astype("<i8").tobytes(),
        networks=models.networks.key,
    )


class _Search:
    """Finds the pairs of some offers before those of the whole catalog, so that training can."""

    def __init__(
        self,
        changes: Changes,
        judged: Ints,
        models: Models | None,
        stored_networks: int | None,
        progress: Progress,
    ) -> None:
        self._changes, self._models, self._progress = changes, models, progress
        self._same_networks = bool(models and stored_networks == models.networks.key)
        self.found, self.unsearched = distinct(judged), changes.reworded

    def touching(self, offer_ids: Ints) -> PairTable:
        asked = np.isin(self.unsearched, offer_ids)
        found = find_candidates(self.unsearched[asked], self._models, self._progress)
        self.found, self.unsearched = distinct(np.r_[self.found, found]), self.unsearched[~asked]
        stored = PairTable.touching(offer_ids)
        table = _to_weigh(stored, self._changes, same_networks=self._same_networks)
        table.add(np.r_[self.found, keys_inside(offer_ids)])
        return table.select(table.touches(offer_ids))


def _to_weigh(stored: PairTable, changes: Changes, *, same_networks: bool) -> PairTable:
    table = stored.select(~stored.touches(changes.reworded))
    table.rows["evidence"] = np.nan
    if not same_networks:
        table.forget_outputs()
    return table


def _with_changes(stored: PairTable, changes: Changes, found: Ints) -> PairTable:
    table = stored.select(~stored.touches(changes.reworded))
    table.add(found)
    table.rows["evidence"] = np.nan
    return table


def estimate_automation(
    tables: Iterable[PairTable], models: Models, departments: Departments
) -> Automation:
    """From all of the catalog's pairs that look at all alike, in any number of tables."""
    probabilities, cells = [np.empty(0, np.float32)], [no_pairs()]
    for table in tables:
        rows = table.rows
        alike = table.select(
            (rows["probability"] >= LOOK_ALIKE) & (rows["conflict"] == Conflict.NONE)
        )
        offers = Offers.load(with_known_same(alike.offers()))
        graph = offers.graph(alike.keys)
        undecided = np.isnan(offers.knowledge().labels(graph.left, graph.right))
        own = departments.of_each(offers.categories)[graph.left[undecided]]
        probabilities.append(alike.rows["probability"][undecided])
        cells.append(cell_numbers(own, alike.rows["findings"][undecided]))
    estimate = Automation.estimate(
        np.concatenate(probabilities),
        answers=models.version.statistics["calibrated_on"],
        cells=np.concatenate(cells),
        records=models.version.statistics["records"],
    )
    return replace(estimate, audits=audit_results(departments))
