"""Brings the whole catalog's stored scores up to date."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace

import numpy as np
from django.db.models import Max

from catalog.extent import last_offer
from common.arrays import Flags, Ints
from common.bulk import refresh_statistics
from common.progress import SILENT, Progress
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from engines.versions.training import fingerprint_of
from matcher.core.automation.cells import cell_numbers
from matcher.core.automation.thresholds import LOOK_ALIKE, Automation
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import distinct, no_pairs
from matcher.engine import ENGINE
from matcher.grouping.imported_groups import keys_inside
from matcher.models import CatalogState, Judgement, Pair
from matcher.pipeline import sample
from matcher.pipeline.candidates import find_candidates, stream_candidates
from matcher.pipeline.changes import Changes, record_scored
from matcher.pipeline.districts import score_districts
from matcher.pipeline.material import Material
from matcher.pipeline.training import train
from matcher.review.questions.audit_results import audit_results
from matcher.store.departments import Departments
from matcher.store.offers import Offers, keys_of
from matcher.store.pair_table import ROWS_AT_ONCE, PairTable, store_pairs
from matcher.store.scratch_pairs import ScratchPairs
from matcher.store.stored_models import Models
from matcher.store.surroundings import in_earnest, with_known_same

# Answers alone do not lift a pair from below this probability to where anyone is asked about it.
RULED_OUT = 0.001

Choose = Callable[[PairTable], Flags]


def scoring_fingerprint(models: Models, material: Material) -> str:
    return hashlib.sha256(f"{models.version.pk} {material.given}".encode()).hexdigest()


def _evidence_fingerprint(models: Models, material: Material) -> str:
    """It stays the same for the models that only know more answers."""
    study = models.version.statistics.get("study")
    return fingerprint_of(study["file"] if study else models.version.pk, material.given)


def score_catalog(
    changes: Changes,
    material: Material,
    models: Models | None,
    *,
    retrain: bool,
    progress: Progress,
) -> Models:
    state, departments = CatalogState.load(), Departments()
    stored_networks = state.networks
    last_pair = Pair.objects.aggregate(pk=Max("pk", default=0))["pk"]
    judged = keys_of(Judgement.objects.values_list("left", "right"))
    with ScratchPairs.create(last_offer()) as pairs:
        unsearched = changes.reworded
        if retrain or models is None:
            search = _Search(changes, judged, models, stored_networks, progress)
            models, trial = train(
                material, *sample.training_sample(search.touching), models, departments, progress
            )
            pairs.merge(trial)
            pairs.add(search.found)
            unsearched = search.unsearched
            del search, trial
            if len(changes.offer_ids) > MOST_FRESH_OFFERS:
                ENGINE.request_fresh_run()
        same_networks = stored_networks == models.networks.key
        spared = _spared(state, changes, material, models)
        for span in pairs.spans:
            stored = PairTable.within(span)
            pairs.merge(stored.select(spared(stored)))
            pairs.merge(_to_weigh(stored, changes, same_networks=same_networks))
            pairs.add(keys_inside(np.arange(span.start, min(span.stop, pairs.last_offer + 1))))
        pairs.add(distinct(judged))
        for keys in stream_candidates(unsearched, models, progress):
            pairs.add(keys)
        compare = bool(len(changes.reworded)) or not same_networks
        score_districts(pairs, models, progress, compare_groups=compare)

        # Should the run die while writing, the next one must trust none of the stored scores.
        CatalogState.note(
            scored_under="", weighed_under="", networks=stored_networks if same_networks else None
        )
        _store(pairs, spared, progress, last_pair=last_pair)
        automation = estimate_automation(map(pairs.within, pairs.spans), models, departments)
    record_scored(changes)
    note_scored(material, models, automation)
    return models


def _spared(state: CatalogState, changes: Changes, material: Material, models: Models) -> Choose:
    """The pairs of a large catalog that a model which only knows more answers need not compare."""
    sparing = material.sizes["offers"] > sample.MOST_TRAINING_OFFERS and (
        state.weighed_under == _evidence_fingerprint(models, material)
    )

    def spared(table: PairTable) -> Flags:
        ruled_out = (table.rows["probability"] < RULED_OUT) & ~in_earnest(table)
        return np.asarray(sparing & ruled_out & ~table.touches(changes.offer_ids))

    return spared


def _store(pairs: ScratchPairs, spared: Choose, progress: Progress, *, last_pair: int) -> None:
    progress.stage("Storing scores", len(pairs))
    for span in pairs.spans:
        before, after = PairTable.within(span), pairs.within(span)
        progress.advance(len(after))
        as_is = np.intersect1d(before.keys[spared(before)], after.keys[spared(after)], True)
        before, after = (each.select(~np.isin(each.keys, as_is)) for each in (before, after))
        # What the fast lane has added meanwhile stays.
        store_pairs(before.select(before.rows["id"] <= last_pair), after, SILENT)
    if len(pairs) > ROWS_AT_ONCE:
        refresh_statistics(Pair)


def note_scored(material: Material, models: Models, automation: Automation) -> None:
    """Every stored score now follows these models and this material."""
    priors = models.decision.priors
    sellers = [*map(str, priors.sellers), "new"]
    CatalogState.note(
        relisting=dict(zip(sellers, priors.relisting.tolist(), strict=True)),
        automation=asdict(automation),
        scored_under=scoring_fingerprint(models, material),
        weighed_under=_evidence_fingerprint(models, material),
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
