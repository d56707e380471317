"""Trains the next version, and lets it replace the active one if it passes the gate."""

from functools import cache

import numpy as np
from scipy.special import logit

from common.arrays import Flags, Floats, Ints, pack_arrays
from common.errors import Refused
from common.progress import Progress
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
from matcher.core.features.comparer import Comparer
from matcher.core.features.conflicts import Conflict
from matcher.core.model.fitting import Fit, fit_decision_model
from matcher.core.model.lessons import gather_lessons
from matcher.core.model.study import Study, study_catalog
from matcher.models import Judgement
from matcher.pipeline.material import Material
from matcher.pipeline.photos import find_by_photo
from matcher.pipeline.scoring import describe_pairs, weigh_pairs
from matcher.review.answers.acts import answer_statistics, load_answers
from matcher.store.departments import Departments
from matcher.store.offers import Offers, keys_of, load_offers
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import CORPUS_FILE, DECISION_FILE, KNOWN_FILE, Models, Networks


def train(
    material: Material,
    offer_ids: Ints,
    table: PairTable,
    active: Models | None,
    departments: Departments,
    progress: Progress,
) -> tuple[Models, PairTable]:
    """The models to score with, new or not, and the table with the outputs of their networks."""
    offers = Offers.load(offer_ids)
    answered = answer_statistics()
    plain_offers, known = load_offers(offers.ids), offers.knowledge()
    trial = table.select(np.arange(len(table)))

    @cache
    def studied() -> tuple[Study, Comparer]:
        progress.stage("Studying the catalog")
        study = study_catalog(plain_offers, offers.graph(table.keys), known)
        return study, Comparer(plain_offers, study.corpus)

    networks = Networks.open(material.networks)
    only_answers = material.only_answers_since(active.version if active else None)
    if only_answers is None:
        trial.add(offers.stored(studied()[0].graph.keys))
    if not active or active.networks.key != networks.key:
        trial.add(find_by_photo(networks.photos, None, progress))
        trial.forget_outputs()

    fingerprint = material.fingerprint()

    def fit_and_judge() -> ModelVersion:
        rows, graph = np.flatnonzero(offers.hold_both(trial.keys)), offers.graph(trial.keys)
        study, comparer = studied()
        progress.stage("Comparing the training pairs")
        comparison = describe_pairs(trial, rows, networks, offer_ids=offers.ids, comparer=comparer)
        progress.stage("Training the decision model")
        lessons = gather_lessons(comparer, graph, comparison.features, known, load_answers(offers))
        seen = np.isin(trial.keys[rows], networks.learned_keys)
        active_keys = read_arrays(active.version, KNOWN_FILE)["keys"] if active else trial.keys
        seen_by_active = np.isin(trial.keys[rows], active_keys)
        fit = fit_decision_model(
            graph,
            comparison,
            lessons,
            seen_by_networks=seen,
            seen_by_active=seen_by_active if active else None,
        )
        weigh_pairs(trial, rows, comparison, fit.model)
        taught = trial.select(rows[fit.pairs])
        verdict = _judge(
            fit,
            taught,
            seen=(seen_by_active | lessons.implied)[fit.pairs],
            must_show=only_answers is not None,
        )
        filed_in = departments.of_each(offers.categories)[graph.left[fit.pairs]]
        return services.save_version(
            kind=names.DECISION_MODEL,
            file_format="decision/2",
            files={
                CORPUS_FILE: pack_arrays(study.corpus.to_arrays()),
                DECISION_FILE: pack_arrays(fit.model.to_arrays()),
                KNOWN_FILE: pack_arrays({"keys": taught.keys}),
            },
            fingerprint=fingerprint,
            feature_names=fit.model.names,
            statistics={
                **answered,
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
            },
            parts=[networks.version] if networks.version else [],
            refusal=verdict.refusal if active and material.can_go_on_with(active) else "",
        )

    candidate = train_once(names.DECISION_MODEL, fingerprint, fit_and_judge, progress)
    if candidate is None:
        if active is None:
            raise Refused("No model is active, and the one that this data gives was refused.")
        return active, table
    adopted = f" and {material.imported:,} imported offers" if material.imported else ""
    identified = candidate.statistics["identified_pairs"]
    beside = f" Pairs that barcodes and part numbers settle: {identified:,}." if identified else ""
    progress.note(
        f"Version {candidate.number} of the model is active, "
        f"trained on {material.answers:,} answers{adopted}.{beside}"
    )
    return opened(Models, candidate), trial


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
