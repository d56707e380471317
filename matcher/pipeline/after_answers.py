"""Brings the stored scores up to date with the answers, and with a model that they have taught."""

from dataclasses import asdict, replace

import numpy as np
from django.db import transaction

from catalog.products import membership
from common.arrays import Ints
from common.progress import Progress
from jobs.locks import lock
from matcher.core.automation.thresholds import ANYWHERE
from matcher.core.graph import split_keys
from matcher.grouping.imported_groups import keys_inside
from matcher.grouping.rules import Rules
from matcher.models import CatalogState
from matcher.pipeline.around_changes import score_neighbourhoods
from matcher.pipeline.changes import Changes
from matcher.pipeline.material import Material
from matcher.pipeline.refitting import Refit
from matcher.pipeline.rescoring import estimate_automation, note_scored
from matcher.pipeline.scoring import score_pairs
from matcher.review.questions.audit_results import audit_results
from matcher.review.questions.planning import refresh_questions
from matcher.review.questions.top_up import ordinary_questions
from matcher.store.departments import Departments
from matcher.store.offers import id_array, keys_of
from matcher.store.pair_table import PairTable, store_pairs
from matcher.store.stored_models import Models
from matcher.store.surroundings import surroundings

# In a large catalog, a new model judges so many of the best questions before all the others.
FIRST_QUESTIONS = 500


def follow_answers(material: Material, models: Models, progress: Progress) -> None:
    """Score again around the answers that were given or undone since the last run."""
    scored = np.frombuffer(CatalogState.load().scored_answers, "<i8")
    if not len(changed := np.abs(np.setxor1d(scored, material.judged))):
        return
    offer_ids = _whole_products(changed)
    wanted = np.r_[np.intersect1d(changed, np.abs(material.judged)), keys_inside(offer_ids)]
    score_neighbourhoods(
        Changes(offer_ids, offer_ids[:0], []), models, progress, also=wanted, widely=True
    )
    with transaction.atomic():
        before = Rules()
        were_applied = CatalogState.load().grouped_under == before.fingerprint
        audited = replace(before.automation, audits=audit_results(before.departments))
        CatalogState.note(
            automation=asdict(audited), scored_answers=material.judged.astype("<i8").tobytes()
        )
        after = Rules(before.policies)
        # Most audits move no threshold, and so leave nothing to regroup.
        departments = {ANYWHERE.department} | before.automation.departments | audited.departments
        if were_applied and all(
            before.thresholds(place, department) == after.thresholds(place, department)
            for place in before.policies.places
            for department in departments
        ):
            CatalogState.note(grouped_under=after.fingerprint)


def follow_refit(refit: Refit, progress: Progress) -> Models:
    """Train, and score with a new model the whole of a small catalog or the head of the queue."""
    stored = refit.stored_pairs()
    models, table = refit.train(stored, progress)
    if models is None:
        return refit.active
    if refit.is_large:
        _score_best_questions(models, progress)
    else:
        score_pairs(table, models, progress)
        # Should the run die while writing, the next one must trust none of the stored scores.
        CatalogState.note(scored_under="")
        store_pairs(stored, table, progress)
        note_scored(refit.material, models, estimate_automation([table], models, Departments()))
    return models


def _score_best_questions(models: Models, progress: Progress) -> None:
    """Nothing merges on these scores until the rest of the catalog has its own."""
    best = ordinary_questions().filter(is_open=True).order_by("-priority", "pk")
    offer_ids = _whole_products(keys_of(best.values_list("left", "right")[:FIRST_QUESTIONS]))
    table = surroundings(offer_ids)
    inside = table.lies_within(offer_ids)
    stored = table.select(inside)
    table.rows["evidence"][inside] = np.nan
    score_pairs(table, models, progress)
    CatalogState.note(scored_under="")
    store_pairs(stored, table.select(inside), progress)
    with transaction.atomic():
        lock(membership.LOCK)
        offer_ids = _whole_products(stored.keys)
        refresh_questions(offer_ids=offer_ids, pairs=PairTable.touching(offer_ids), rules=Rules())


def _whole_products(keys: Ints) -> Ints:
    members = membership.memberships(np.union1d(*split_keys(keys)).tolist())
    return id_array(membership.related_memberships(members))
