"""Fits the decision model to what there is: the prior, the catalog's regularities, answers."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from common.arrays import Flags, Floats, Ints, positions
from engines.encoders.core.ridge import fit_correction, log_losses
from matcher.core.automation.cells import FEW_CHECKS, find_failing
from matcher.core.automation.thresholds import ANSWERS_FOR_ANY_TRUST
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.features.comparer import Comparison
from matcher.core.features.conflicts import DOUBTS, STATED, VETOES
from matcher.core.graph import Graph, Knowledge, components, distinct
from matcher.core.model.context import (
    CONTEXT,
    KNOWN_LOG_ODDS,
)
from matcher.core.model.decision import UNCALIBRATED, UNPROVEN, DecisionModel, context_inputs
from matcher.core.model.identifiers import NEVER_CUSTOMARY
from matcher.core.model.lessons import MANY_LABELS, Lessons
from matcher.core.model.pair_fitting import FOLDS, Inputs, PairFit, fit_pair_model, product_folds
from matcher.core.model.proof import proven_pairs
from matcher.core.model.verdict import LOG_ODDS_PENALTY, Verdict
from matcher.core.offer import Features

INFERRED_WORTH = 0.2
# With fewer, no score is taken to be as sure as a proof.
BELOW_PROOF = 0.9988
# A conflict is overruled once the known pairs that have it, and that the model believed,
# hold matches of this many products, and nearly as many matches as it expected.
OVERRULING_PRODUCTS, SURE, BORNE_OUT = 10, 0.9, 0.92
# Where so many kinds are overruled, half as many will do for a doubt that was never right.
OVERRULED_KINDS = 3


@dataclass(frozen=True)
class Fit:
    model: DecisionModel
    pairs: Ints  # the positions of the known pairs
    labels: Floats
    held_out: Floats  # their log odds from models that saw nothing of their product
    products: Ints
    worth: Floats  # of each, in curators' answers
    weights: Floats  # of each in a sum over all known pairs
    # As `held_out`, from models that saw all that the active one did: fair to compare with it.
    on_trial: Floats

    @property
    def losses(self) -> Floats:
        return log_losses(self.held_out, self.labels)

    @property
    def calibrated_on(self) -> int:
        """How many answers the probabilities rest on.

        Answers that all say the same show no boundary.
        """
        matches, others = self.worth @ self.labels, self.worth @ (1 - self.labels)
        return int(min(matches + others, 5 * matches, 10 * others))

    def metrics(self) -> dict[str, float]:
        """Cross-validated on the known pairs, which are mostly the doubtful ones."""
        if not len(self.labels):
            return {}
        claimed = self.held_out >= 0
        f1 = 2 * self.labels[claimed].sum() / max(claimed.sum() + self.labels.sum(), 1)
        return {"pairs": len(self.labels), "loss": float(self.losses.mean()), "f1": float(f1)}


def fit_decision_model(
    graph: Graph, comparison: Comparison, lessons: Lessons, *, seen_by_networks: Flags
) -> Fit:
    pair_fit = fit_pair_model(graph, comparison, lessons)
    return fit_verdict(
        graph, comparison.features, lessons, pair_fit, seen_by_networks=seen_by_networks
    )


def fit_verdict(
    graph: Graph,
    features: Features,
    lessons: Lessons,
    pair_fit: PairFit,
    *,
    seen_by_networks: Flags,
    seen_by_active: Flags | None = None,
) -> Fit:
    """It learns only what is trusted, and is calibrated by the disputed labels too."""
    evidence, priors, rich = pair_fit.evidence, pair_fit.priors, pair_fit.rich
    labelled = np.flatnonzero(~np.isnan(lessons.labels))
    given = Inputs({name: values[labelled] for name, values in features.items()})
    rows, weights = given.sample(lessons.labels[labelled])
    pairs, outputs, of_networks = labelled[rows], given.outputs[rows], given.of_networks
    truth, disputed = lessons.labels[pairs], lessons.disputed[pairs]
    weights, folds = weights * lessons.weights[pairs], product_folds(graph, lessons)

    context = _held_out_context(graph, evidence, lessons, priors, pairs, rich=rich)
    verdict = Verdict(context, given.matrix[rows], truth, weights * ~disputed)
    if len(pairs) and pair_fit.anchors:
        verdict.anchor(pair_fit.anchors)
    coefficients, trees = verdict.fit(np.arange(len(pairs)), rich=rich)
    held_out = verdict.cross_validate(folds[pairs], rich=rich)
    gain = np.zeros(len(pairs))
    if not rich and seen_by_active is not None and (old := seen_by_active[pairs]).any():
        gain = ~old * (
            verdict.cross_validate(np.where(old, -1, folds[pairs]), rich=rich) - held_out
        )
    context_weights, corrections = np.split(coefficients, [1 + len(CONTEXT)])
    unseen = ~seen_by_networks[pairs]
    corrections[of_networks] = fit_correction(
        outputs,
        truth,
        start=held_out,
        penalty=LOG_ODDS_PENALTY,
        weights=weights * ~disputed * unseen,
    )
    held_out += outputs @ corrections[of_networks] * unseen
    slope, offset = _fit_calibration(held_out, truth, weights) if disputed.any() else UNCALIBRATED
    model = DecisionModel(
        given.names,
        pair_fit.model,
        corrections,
        context_weights,
        priors,
        trees,
        lessons.customs,
        calibration=(slope, offset),
    )
    # Curators are asked where the model is unsure. Most identifiers only confirm the obvious.
    worth = np.where(lessons.inferred[pairs], INFERRED_WORTH * (given.hardness[rows] > SURE), 1)
    worth = worth * ~lessons.implied[pairs] / np.bincount(lessons.acts)[lessons.acts[pairs]]
    held_out, on_trial = (slope * each + offset for each in (held_out, held_out + gain))
    fit = Fit(model, pairs, truth, held_out, lessons.products[pairs], worth, weights, on_trial)
    return replace(fit, model=_with_earned_trust(fit, graph, features, lessons))


def _fit_calibration(held_out: Floats, labels: Floats, weights: Floats) -> tuple[float, float]:
    """A slope and an offset for the log odds. Some disputed pairs are merely hard, and a model
    that saw none of them is too sure of itself.
    """
    bounded = held_out.clip(-KNOWN_LOG_ODDS, KNOWN_LOG_ODDS)
    inputs = np.column_stack([bounded, np.ones(len(bounded))])
    slope, offset = fit_correction(
        inputs, labels, start=bounded, penalty=LOG_ODDS_PENALTY, weights=weights
    )
    return float(1 + slope), float(offset)


def _with_proofs_checked(
    fit: Fit, graph: Graph, features: Features, explained: Ints
) -> DecisionModel:
    unaided = np.zeros(len(graph.keys), bool)
    proven = proven_pairs(graph, explained, linked=unaided)[fit.pairs]
    departments = features["department"][fit.pairs].astype(np.int64)
    tallies = {}
    for department in distinct(departments[proven]).tolist():
        own = proven & (departments == department)
        tallies[department] = len(distinct(fit.products[own & (fit.labels == 0)])), int(own.sum())
    failing, small = find_failing(tallies, UNPROVEN)
    if not failing and not small:
        return fit.model
    sound = {name for name, (_, checks) in tallies.items() if checks >= FEW_CHECKS} - failing
    return replace(
        fit.model,
        explained=float(fit.labels[proven & np.isin(departments, [*failing, *small])].mean()),
        departments=tuple(sorted(sound if small else failing)),
        widely=bool(small),
    )


def _with_earned_trust(
    fit: Fit, graph: Graph, features: Features, lessons: Lessons
) -> DecisionModel:
    """Labels can discredit the proof by texts, and enough of them can do without it."""
    model = _with_proofs_checked(fit, graph, features, lessons.explained)
    if fit.calibrated_on < ANSWERS_FOR_ANY_TRUST:
        return model
    matches, reliable = fit.labels == 1, ~lessons.held_back[fit.pairs]

    expected = expit(fit.held_out)

    def is_harmless(name: str, *, borrowing: bool = False) -> bool:
        # Curators are seldom asked about sure pairs, so for a doubt the likely ones will do.
        tried = (features[name][fit.pairs] > 0) & (expected > (SURE if name in VETOES else 0.5))
        tried &= reliable
        if name in NEVER_CUSTOMARY:
            tried &= ~lessons.inferred[fit.pairs]
        products = len(distinct(fit.products[tried & matches]))
        faultless = borrowing and name in DOUBTS and matches[tried].all()
        enough = products >= (OVERRULING_PRODUCTS / 2 if faultless else OVERRULING_PRODUCTS)
        return enough and bool(matches[tried].sum() >= BORNE_OUT * expected[tried].sum())

    kinds = [name for name in (*VETOES, *DOUBTS) if name not in STATED]
    few = len(fit.pairs) < MANY_LABELS
    borrowing = few and sum(map(is_harmless, kinds)) >= OVERRULED_KINDS
    overruled = tuple(name for name in kinds if is_harmless(name, borrowing=borrowing))
    return replace(model, ceiling=BELOW_PROOF if few else 1, overruled=overruled)


def _held_out_context(
    graph: Graph,
    evidence: Floats,
    lessons: Lessons,
    priors: SellerPriors,
    pairs: Ints,
    *,
    rich: bool,
) -> Floats:
    """In turn, a share of the answers is forgotten, and a share of the offers is taken for new:
    without answers, imported product or identifier.
    """
    rng, known = np.random.default_rng(0), lessons.trusted
    pair_folds, offer_folds = (
        rng.integers(FOLDS, size=len(each)) for each in (graph.keys, graph.sellers)
    )
    decided = known.decided(graph.keys)
    newcomers = np.where(rng.random(len(pairs)) < 0.5, graph.left[pairs], graph.right[pairs])
    by_pair = decided[pairs] & (rng.random(len(pairs)) < 0.5)
    if not rich:
        # Few answers lie in clumps, and most of the catalog is near none. So a clump goes whole.
        clumps = components(len(graph.sellers), graph.left[decided], graph.right[decided])
        pair_folds, by_pair = offer_folds[clumps[graph.left]], decided[pairs]
    folds = np.where(by_pair, pair_folds[pairs], offer_folds[newcomers])
    context = np.zeros((len(pairs), 1 + len(CONTEXT)))
    for fold in np.unique(folds):
        new, asked = offer_folds == fold, pairs[folds == fold]
        touched = new[graph.left] | new[graph.right]
        hidden = graph.keys[touched | (decided & (pair_folds == fold))]
        labelled = known.same, known.different, known.linked, known.unlinked
        earlier = Knowledge(
            np.where(new, 0, known.imported),
            *(keys[positions(hidden, keys) < 0] for keys in labelled),
        )
        near = graph.around(asked)
        near = distinct(np.r_[near[lessons.findable[near] | ~touched[near]], asked])
        described = context_inputs(
            Graph(graph.sellers, graph.keys[near]), evidence[near], earlier, priors
        )
        context[folds == fold] = described[np.searchsorted(near, asked)]
    return context
