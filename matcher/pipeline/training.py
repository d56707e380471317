"""Trains the next version, and lets it replace the active one if it passes the gate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from common.arrays import Flags, Floats, Ints, pack_arrays, positions
from common.errors import Refused
from common.messages import Message, sentences
from common.progress import Progress
from engines.encoders.core.gains import FEWEST_TO_MEASURE, Gain
from engines.encoders.core.ridge import log_losses
from engines.versions import gate, services
from engines.versions.cache import opened
from engines.versions.curves import curve_metrics
from engines.versions.files import read_arrays
from engines.versions.models import ModelVersion
from engines.versions.training import train_once
from matcher import names
from matcher.core.automation.cells import cell_numbers
from matcher.core.automation.findings import Finding
from matcher.core.automation.thresholds import Record, keep_records
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import Graph
from matcher.core.model.fitting import Fit, fit_verdict
from matcher.core.model.lessons import Lessons, gather_lessons
from matcher.core.model.pair_fitting import PairFit, fit_pair_model
from matcher.core.model.study import study_catalog
from matcher.core.offer import Features
from matcher.models import Judgement
from matcher.pipeline.material import Material
from matcher.pipeline.photos import find_by_photo
from matcher.pipeline.scoring import describe_pairs, weigh_pairs
from matcher.review.answers.acts import answer_statistics, load_answers
from matcher.store.departments import Departments
from matcher.store.offers import Offers, keys_of, load_offers
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import CORPUS_FILE, DECISION_FILE, KNOWN_FILE, Models, Networks
from matcher.store.studies import StudiedPairs, new_file_name, revisions_of


@dataclass(frozen=True)
class Examples:
    """The pairs to learn from. `pairs` has them by id, with the active model's probabilities."""

    offers: Offers
    graph: Graph
    pairs: PairTable
    features: Features
    lessons: Lessons


def train(
    material: Material,
    offer_ids: Ints,
    table: PairTable,
    active: Models | None,
    departments: Departments,
    progress: Progress,
) -> tuple[Models, PairTable]:
    """The models to score with, new or not, and the table with the outputs of their networks."""
    trial, networks = table.select(np.arange(len(table))), Networks.open(material.networks)
    if not active or active.networks.key != networks.key:
        trial.add(find_by_photo(networks.photos, None, progress))
        trial.forget_outputs()

    def fit_and_judge() -> ModelVersion:
        progress.stage("Studying the catalog")
        offers, answered = Offers.load(offer_ids), answer_statistics()
        revisions, known = revisions_of(offers.ids), offers.knowledge()
        study = study_catalog(load_offers(offers.ids), offers.graph(table.keys), known)
        if material.only_answers_since(active.version if active else None) is None:
            trial.add(offers.stored(study.graph.keys))

        progress.stage("Comparing the training pairs")
        rows, graph = np.flatnonzero(offers.hold_both(trial.keys)), offers.graph(trial.keys)
        comparison = describe_pairs(
            trial, rows, networks, offer_ids=offers.ids, comparer=study.comparer
        )
        progress.stage("Training the decision model")
        features, file = comparison.features, new_file_name()
        lessons = gather_lessons(study.comparer, graph, features, known, load_answers(offers))
        pair_fit = fit_pair_model(graph, comparison, lessons)
        version = save_candidate(
            Examples(offers, graph, trial.select(rows), features, lessons),
            pair_fit,
            material,
            active,
            corpus=pack_arrays(study.corpus.to_arrays()),
            statistics={**answered, "study": {**answered, "file": file}},
            departments=departments,
        )
        if not version.refusal:
            weigh_pairs(trial, rows, comparison, opened(Models, version).decision)
            keys, evidence = trial.keys[rows], trial.rows["evidence"][rows]
            StudiedPairs(
                offers.ids,
                revisions,
                keys,
                evidence,
                unseen=(pair_fit.evidence - evidence).astype(np.float32),
                findable=lessons.findable & (positions(table.keys, keys) >= 0),
                features=features,
                anchors=pair_fit.anchors,
            ).keep(file)
        return version

    if models := adopt(material, fit_and_judge, progress):
        return models, trial
    if active is None:
        raise Refused(Message("No model is active, and the one that this data gives was refused."))
    return active, table


def adopt(
    material: Material, fit_and_judge: Callable[[], ModelVersion], progress: Progress
) -> Models | None:
    """The version for this material, trained unless it is stored, if it is active now."""
    candidate = train_once(names.DECISION_MODEL, material.fingerprint(), fit_and_judge, progress)
    if candidate is None:
        return None
    identified = candidate.statistics["identified_pairs"]
    active = Message(
        "Version %(number)s of the model is active, trained on %(answers)s answers%(more)s.",
        number=candidate.number,
        answers=material.answers,
        more=Message(" and %(number)s imported offers", number=material.imported)
        if material.imported
        else "",
    )
    beside = Message("Pairs that barcodes and part numbers settle: %(number)s.", number=identified)
    progress.note(sentences(active, beside if identified else ""))
    return opened(Models, candidate)


def save_candidate(
    examples: Examples,
    pair_fit: PairFit,
    material: Material,
    active: Models | None,
    *,
    corpus: bytes,
    statistics: dict[str, Any],
    departments: Departments,
) -> ModelVersion:
    """Fit the verdict, and store the version with what the gate says of it."""
    graph, keys, lessons = examples.graph, examples.pairs.keys, examples.lessons
    networks = Networks.open(material.networks)
    active_keys = read_arrays(active.version, KNOWN_FILE)["keys"] if active else keys
    seen_by_active = np.isin(keys, active_keys)
    fit = fit_verdict(
        graph,
        examples.features,
        lessons,
        pair_fit,
        seen_by_networks=np.isin(keys, networks.learned_keys),
        seen_by_active=seen_by_active if active else None,
    )
    taught = examples.pairs.select(fit.pairs)
    theirs = {name: values[fit.pairs] for name, values in examples.features.items()}
    taught.set(slice(None), fit.model.weigh_again(theirs, pair_fit.evidence[fit.pairs])._asdict())
    verdict = _judge(
        fit,
        taught,
        seen=(seen_by_active | lessons.implied)[fit.pairs],
        must_show=material.only_answers_since(active.version if active else None) is not None,
    )
    filed_in = departments.of_each(examples.offers.categories)[graph.left[fit.pairs]]
    return services.save_version(
        kind=names.DECISION_MODEL,
        file_format="decision/2",
        files={
            CORPUS_FILE: corpus,
            DECISION_FILE: pack_arrays(fit.model.to_arrays()),
            KNOWN_FILE: pack_arrays({"keys": taught.keys}),
        },
        fingerprint=material.fingerprint(),
        feature_names=fit.model.names,
        statistics={
            **statistics,
            "material": material.without_answers,
            "records": _records(fit, taught, filed_in),
            "offers": material.sizes["offers"],
            "calibrated_on": fit.calibrated_on,
            "identified_pairs": len(lessons.trusted.linked) + len(lessons.trusted.unlinked),
        },
        metrics={
            **fit.metrics(),
            **curve_metrics(scores=fit.held_out, truth=fit.labels),
            "gate": verdict.reason,
            **(
                _photo_gain(fit, active, networks)
                if np.array_equal(taught.keys, active_keys)
                else {}
            ),
        },
        parts=[networks.version] if networks.version else [],
        refusal=verdict.refusal if active and material.can_go_on_with(active) else "",
    )


def _photo_gain(fit: Fit, active: Models | None, networks: Networks) -> dict[str, Any]:
    """Where the photo network is all that a version has beyond the active one."""
    only_photos = networks.photos and not networks.reads_titles
    if (
        not active
        or active.networks.version
        or not only_photos
        or len(fit.labels) < FEWEST_TO_MEASURE
    ):
        return {}
    without, loss = active.version.metrics["loss"], fit.metrics()["loss"]
    gain: Gain = {"without": without, "with": loss, "examples": len(fit.labels)}
    return {"gains": {names.PHOTO_MODEL: gain}}


def _records(fit: Fit, taught: PairTable, departments: Ints) -> list[Record]:
    """Proofs, and merges that were audited, are judged by their own errors."""
    audited = keys_of(
        Judgement.objects.exclude(audited_probability=None).values_list("left", "right")
    )
    findings = taught.rows["findings"]
    by_score = (taught.rows["conflict"] == Conflict.NONE) & ~Finding.EXPLAINED.among(findings)
    return keep_records(
        # The model was not shown the identifiers, so their pairs speak for the other kinds.
        cell_numbers(departments, findings & ~int(Finding.SAME_IDENTIFIER)),
        worth=fit.worth,
        labels=fit.labels,
        held_out=fit.held_out,
        counted=fit.weights * (by_score & ~np.isin(taught.keys, audited)),
    )


def _judge(fit: Fit, taught: PairTable, *, seen: Flags, must_show: bool) -> gate.GateResult:
    """Cross-validated losses against the active model's stored scores, on answers that
    it never saw.
    """
    incumbent: Floats = logit(taught.rows["probability"].astype(float).clip(1e-6, 1 - 1e-6))
    # A stored score has had the identifiers' help, which the candidate's was denied.
    unaided = taught.rows["findings"] & (Finding.SAME_IDENTIFIER | Finding.OTHER_IDENTIFIER) == 0
    fresh = ~np.isnan(incumbent) & ~seen & unaided
    return gate.judge(
        candidate_losses=log_losses(fit.on_trial[fresh], fit.labels[fresh]),
        incumbent_losses=log_losses(incumbent[fresh], fit.labels[fresh]),
        groups=fit.products[fresh],
        must_show=must_show,
    )
