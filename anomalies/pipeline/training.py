"""Trains the classifier and the ensemble when they are behind, and passes them through the gate."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Count

from anomalies import names
from anomalies.core.classifier import Classifier
from anomalies.core.learning import choose_examples, fit_classifier
from anomalies.core.offer import PlainOffer
from anomalies.engine import ENGINE
from anomalies.pipeline.answers import Answers, held_out_metrics, learn_weighing
from anomalies.pipeline.encoders import fitting_encoders
from anomalies.pipeline.ensemble import ensemble_scores, fit_detectors
from anomalies.pipeline.reading import filed_offers, load_offers, photo_rows, tree_edits
from anomalies.pipeline.stored_models import (
    CLASSIFIER_FILE,
    DETECTORS_FILE,
    Detectors,
    Encoders,
    Models,
)
from catalog.models import Category
from catalog.selectors import suspended_sellers
from catalog.taxonomy.selectors import left_by_reverts
from common.arrays import Floats, pack_arrays
from common.bulk_numbers import read_numbers
from common.messages import Message
from common.progress import Progress
from engines.encoders.core.gains import Gain
from engines.encoders.covers import PICTURED
from engines.versions import gate, services
from engines.versions.models import ModelVersion
from engines.versions.training import fingerprint_of, growth_step, may_train, train_once

# New categories of this many offers are learned, whatever the catalog's growth, as soon as they
# hold this share of it together. A new model scores every offer again.
WORTH_LEARNING, UNLEARNED_SHARE = 5, 0.001
MOST_GATE_EXAMPLES = 1000
_FILING = np.dtype([("offer", np.int64), ("category", np.int64)])


def current_models(
    outside_tree: Collection[int], progress: Progress, *, force: bool = False
) -> Models | None:
    """The active models, after training those that are missing or behind."""
    active = Models.active()
    filed = filed_offers(outside_tree)
    sizes = dict(filed.values_list("category").annotate(size=Count("pk")).order_by("category"))
    if not sizes or not may_train(names.CLASSIFIER, force=force):
        return active

    offers, photos = sum(sizes.values()), filed.filter(PICTURED).count()
    encoders, answers = fitting_encoders(filed, offers, progress, force=force), Answers.load()
    learned = [[each.pk for each in encoders.versions], answers.rulings]
    worth = [category for category, size in sizes.items() if size >= WORTH_LEARNING]
    catalog = [
        *tree_edits(),
        [growth_step(n) for n in (offers, len(sizes), photos)],
        *sorted(suspended_sellers()),
        *map(str, sorted(left_by_reverts())),
    ]
    fingerprint = fingerprint_of(*learned, sorted(outside_tree), worth, *catalog)
    basis = {"basis": fingerprint_of(*learned, *catalog), "filed_in": [*sizes], "worth": worth}
    if active and not force and _will_do(active.version.statistics, basis, sizes, outside_tree):
        return active
    train = partial(_train, fingerprint, basis, encoders, answers, active, outside_tree, progress)
    candidate = train_once(names.CLASSIFIER, fingerprint, train, progress)
    if candidate is None or (active and candidate == active.version):
        return active
    progress.note(
        Message(
            "Version %(number)s of the category classifier is active, trained on "
            "%(answers)s answers.",
            number=candidate.number,
            answers=len(answers.rulings),
        )
    )
    ENGINE.request_fresh_run()
    return Models.open(candidate.pk)


def _will_do(
    had: Mapping[str, Any],
    now: Mapping[str, Any],
    sizes: Mapping[int, int],
    outside_tree: Collection[int],
) -> bool:
    """Whether a version lacks nothing but sellers' new names, and a few offers' new categories."""
    if had.get("basis") != now["basis"] or not set(outside_tree).isdisjoint(had["filed_in"]):
        return False
    unlearned = sum(sizes[category] for category in set(now["worth"]).difference(had["worth"]))
    return unlearned < UNLEARNED_SHARE * sum(sizes.values())


def _train(
    fingerprint: str,
    basis: Mapping[str, Any],
    encoders: Encoders,
    answers: Answers,
    active: Models | None,
    outside_tree: Collection[int],
    progress: Progress,
) -> ModelVersion:
    filed = filed_offers(outside_tree).order_by("pk")
    listed = read_numbers(filed.values_list("pk", "category"), _FILING)
    ids, categories = listed["offer"], listed["category"]
    if encoders.photos:
        encoders.photos.encode_missing(
            list(filed.filter(PICTURED).values_list("photo", flat=True)), progress
        )

    detectors = fit_detectors(ids, categories, encoders, answers.references, outside_tree, progress)
    examples = load_offers(
        choose_examples(ids, categories, ruled=answers.ruled).tolist(), outside_tree
    )
    examples = [each for each in examples if each.category]
    used = {each.category for each in examples}
    paths = {
        pk: path.split(" > ")
        for pk, path in Category.with_retired.values_list("pk", "path")
        if pk in used
    }
    named = [*examples, *(PlainOffer(0, paths[pk][-1]) for pk in sorted(paths))]
    encoders.encode_titles((each.title for each in named), progress)

    progress.stage("Training the category classifier")
    weighing, photos = learn_weighing(), photo_rows(examples, encoders.photos)
    classifier, suspects, losses, overlaps, floods = fit_classifier(
        examples,
        photos,
        paths=paths,
        ruled=answers.ruled,
        weighing=weighing,
        meanings=encoders.meaning_rows(named),
        ensemble=ensemble_scores(examples, photos, encoders, Detectors(detectors)),
    )
    verdict = _judge(classifier, encoders, active, answers, outside_tree)
    return services.save_version(
        kind=names.CLASSIFIER,
        file_format="category-classifier/1",
        files={
            CLASSIFIER_FILE: pack_arrays(classifier.to_arrays()),
            DETECTORS_FILE: pack_arrays(detectors),
        },
        fingerprint=fingerprint,
        feature_names=sorted({name for weights in weighing.weights.values() for name in weights}),
        statistics={
            "offers": len(ids),
            "answers": len(answers.rulings),
            "weighing": weighing.weights,
            "overlaps": overlaps,
            "floods": floods,
            **basis,
        },
        metrics={
            "examples": len(examples),
            "left_out": int(suspects.sum()),
            **held_out_metrics(),
            "gate": verdict.reason,
            "gains": _gains(examples, losses, encoders),
        },
        parts=encoders.versions,
        refusal=verdict.refusal,
    )


def _gains(
    examples: Sequence[PlainOffer], losses: tuple[Floats, Floats] | None, encoders: Encoders
) -> dict[str, Gain]:
    """On the categories of the offers with photos, but for those that the network learned from."""
    if losses is None or encoders.photos is None:
        return {}
    learned = {0, *encoders.photos.version.statistics.get("learned", ())}
    if not (unseen := [at for at, each in enumerate(examples) if each.photo not in learned]):
        return {}
    without, with_it = (float(each[unseen].mean()) for each in losses)
    return {names.KIND_MODEL: {"without": without, "with": with_it, "examples": len(unseen)}}


def _judge(
    candidate: Classifier,
    encoders: Encoders,
    active: Models | None,
    answers: Answers,
    outside_tree: Collection[int],
) -> gate.GateResult:
    """On offers that curators filed, each predicted without itself: was their category
    the first choice?
    """
    offers = load_offers(sorted(answers.ruled)[-MOST_GATE_EXAMPLES:], outside_tree)
    if active is None or not offers:
        return gate.judge(candidate_losses=[], incumbent_losses=[], groups=[])
    truth = np.array([each.category for each in offers])
    new, old = (
        each.classify(offers, photo_rows(offers, seen.photos), seen.meaning_rows(offers)) != truth
        for each, seen in ((candidate, encoders), (active.classifier, active.encoders))
    )
    return gate.judge(candidate_losses=new, incumbent_losses=old, groups=[o.id for o in offers])
