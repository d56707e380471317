"""Fits the decision model to what there is: the prior, the catalog's regularities, answers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from encoders.core.ridge import fit_correction, log_losses
from matcher.core.conflicts import VARIANT_CONFLICTS
from matcher.core.context import ADDITIVE, CONTEXT, KNOWN_LOG_ODDS, estimate_habits
from matcher.core.decision import UNTEMPERED, DecisionModel, PairModel, context_inputs
from matcher.core.graph import Graph, Knowledge
from matcher.core.habits import Habits
from matcher.core.listing import Features, Floats, Ints
from matcher.core.prior import linear_inputs, prior_weights
from matcher.core.teaching import balanced_sample
from matcher.core.trees import Trees

FOLDS = 4
MOST_EXAMPLES = 30_000
# From this many known pairs on they replace the guesses as the pair model's teacher.
MANY_LABELS = 1000
FEWEST_OF_EACH_FOR_TREES = 100
GUESS_WEIGHT_BESIDE_LABELS = 0.05
TREE_ROUNDS, TREE_SHARE = 120, 0.6
TREE_ROUNDS_ON_GUESSES, TREE_SHARE_ON_GUESSES = 50, 0.25
# How firmly each weight is held at its starting value, in ridge penalties.
PAIR_PENALTY = 5
FEATURE_PENALTY, BIAS_PENALTY, LOG_ODDS_PENALTY, CONTEXT_PENALTY = 2, 0.5, 20, 2
# A conflict stops being a veto once this many known pairs have it, and most of them are matches.
VETO_EVIDENCE = 8


@dataclass(frozen=True)
class Fit:
    model: DecisionModel
    pairs: Ints  # the positions of the known pairs
    labels: Floats
    held_out: Floats  # their log odds from models that saw nothing of their product
    products: Ints

    @property
    def losses(self) -> Floats:
        return log_losses(self.held_out, self.labels)

    @property
    def calibrated_on(self) -> int:
        """How many answers the probabilities rest on.

        Answers that all say the same show no boundary.
        """
        matches = int(self.labels.sum())
        return min(len(self.labels), 5 * matches, 10 * (len(self.labels) - matches))

    def figures(self) -> dict[str, float]:
        """Cross-validated on the known pairs, which are mostly the doubtful ones."""
        if not len(self.labels):
            return {}
        claimed = self.held_out >= 0
        f1 = 2 * self.labels[claimed].sum() / max(claimed.sum() + self.labels.sum(), 1)
        return {"pairs": len(self.labels), "loss": float(self.losses.mean()), "f1": float(f1)}


def fit_decision_model(
    graph: Graph, features: Features, known: Knowledge, guesses: Floats, *, trusted: Knowledge
) -> Fit:
    """It learns only what is `trusted`, and is tempered by the rest of what is known."""
    names = tuple(features)
    inputs, prior = linear_inputs(features, names), prior_weights(names)
    labels = known.labels(graph.left, graph.right)
    lessons = trusted.labels(graph.left, graph.right)
    hardness = expit(inputs @ prior + 3)
    direct = known.decided(graph.keys) | (
        known.imported[graph.left] * known.imported[graph.right] > 0
    )
    pairs, weights = balanced_sample(np.where(direct, labels, np.nan), hardness, MOST_EXAMPLES)
    products = np.minimum(known.groups[graph.left], known.groups[graph.right])
    folds = np.random.default_rng(0).integers(FOLDS, size=len(graph.sellers))[products]
    rich = len(pairs) >= MANY_LABELS and _has_both(labels[pairs])

    def fit_without(fold: int) -> PairModel:
        taught = np.where(np.isnan(lessons) | (not rich), guesses, lessons)
        taught[(folds == fold) & ~np.isnan(labels)] = np.nan
        chosen, importance = balanced_sample(taught, hardness, MOST_EXAMPLES)
        if rich:
            importance[np.isnan(lessons[chosen])] *= GUESS_WEIGHT_BESIDE_LABELS
        return _fit_pair_model(inputs[chosen], taught[chosen], importance, prior, rich=rich)

    pair_model = fit_without(-1)
    evidence = pair_model.evidence(inputs)
    if rich:
        # The verdict must learn how far to trust evidence about pairs that the trees have not seen.
        for fold in range(FOLDS):
            unseen = (folds == fold) & ~np.isnan(labels)
            evidence[unseen] = fit_without(fold).evidence(inputs[unseen])
    habits = estimate_habits(graph, evidence, lessons)

    context = _held_out_context(graph, evidence, trusted, habits, pairs=pairs)
    disputed = np.isnan(lessons[pairs])
    coefficients, held_out = _fit_verdict(
        context, inputs[pairs], labels[pairs], weights * ~disputed, folds[pairs]
    )
    temper = _fit_temper(held_out, labels[pairs], weights) if disputed.any() else UNTEMPERED
    held_out = temper[0] * held_out + temper[1]
    vetoes = tuple(
        name
        for name in VARIANT_CONFLICTS
        if not _overruled(labels[pairs][(features[name][pairs] > 0) & (held_out > 0)])
    )
    context_weights, corrections = np.split(coefficients, [1 + len(CONTEXT)])
    model = DecisionModel(names, pair_model, corrections, context_weights, habits, vetoes, temper)
    return Fit(model, pairs, labels[pairs], held_out, products[pairs])


def _fit_temper(held_out: Floats, labels: Floats, weights: Floats) -> tuple[float, float]:
    """A slope and an offset for the log odds. Some disputed pairs are merely hard, and a model
    that saw none of them is too sure of itself.
    """
    bounded = held_out.clip(-KNOWN_LOG_ODDS, KNOWN_LOG_ODDS)
    inputs = np.column_stack([bounded, np.ones(len(bounded))])
    slope, offset = fit_correction(
        inputs, labels, start=bounded, penalty=LOG_ODDS_PENALTY, weights=weights
    )
    return float(1 + slope), float(offset)


def _has_both(labels: Floats) -> bool:
    return bool(min(labels.sum(), (1 - labels).sum()) >= FEWEST_OF_EACH_FOR_TREES)


def _overruled(labels: Floats) -> bool:
    return len(labels) >= VETO_EVIDENCE and bool(labels.mean() > 0.5)


def _fit_pair_model(
    inputs: Floats, labels: Floats, weights: Floats, prior: Floats, *, rich: bool
) -> PairModel:
    linear = prior + fit_correction(
        inputs, labels, start=inputs @ prior, penalty=PAIR_PENALTY, weights=weights
    )
    if not _has_both(labels):
        return PairModel(linear)
    rounds, share = (
        (TREE_ROUNDS, TREE_SHARE) if rich else (TREE_ROUNDS_ON_GUESSES, TREE_SHARE_ON_GUESSES)
    )
    trends = np.sign(prior).astype(np.int64)
    return PairModel(
        linear, Trees.fit(inputs, labels, weights=weights, rounds=rounds, trends=trends), share
    )


def _held_out_context(
    graph: Graph, evidence: Floats, known: Knowledge, habits: Habits, *, pairs: Ints
) -> Floats:
    """Each known pair's context as it was before anyone knew it.

    In turn, a share of the answers is forgotten, and a share of the imported offers is
    taken for new.
    """
    rng = np.random.default_rng(0)
    pair_folds, offer_folds = (
        rng.integers(FOLDS, size=len(each)) for each in (graph.keys, graph.sellers)
    )
    newcomers = np.where(rng.random(len(pairs)) < 0.5, graph.left[pairs], graph.right[pairs])
    folds = np.where(known.decided(graph.keys[pairs]), pair_folds[pairs], offer_folds[newcomers])
    context = np.zeros((len(pairs), 1 + len(CONTEXT)))
    for fold in np.unique(folds):
        forgotten, asked = graph.keys[pair_folds == fold], pairs[folds == fold]
        earlier = Knowledge(
            np.where(offer_folds == fold, 0, known.imported),
            np.setdiff1d(known.same, forgotten),
            np.setdiff1d(known.different, forgotten),
        )
        near = graph.around(asked)
        described = context_inputs(
            Graph(graph.sellers, graph.keys[near]), evidence[near], earlier, habits
        )
        context[folds == fold] = described[np.searchsorted(near, asked)]
    return context


def _fit_verdict(
    context: Floats, inputs: Floats, labels: Floats, weights: Floats, folds: Ints
) -> tuple[Floats, Floats]:
    """The weights of context and features, and each pair's cross-validated log odds."""
    additive = np.array([True, *(name in ADDITIVE for name in CONTEXT)])
    start = np.r_[additive, np.zeros(inputs.shape[1])]
    penalty = np.r_[
        np.where(additive, LOG_ODDS_PENALTY, CONTEXT_PENALTY),
        BIAS_PENALTY,
        np.full(inputs.shape[1] - 1, FEATURE_PENALTY),
    ]
    both = np.column_stack([context, inputs])

    def fit(rows: Ints) -> Floats:
        return start + fit_correction(
            both[rows],
            labels[rows],
            start=both[rows] @ start,
            penalty=penalty,
            weights=weights[rows],
        )

    held_out = np.zeros(len(labels))
    for fold in np.unique(folds):
        held_out[folds == fold] = both[folds == fold] @ fit(np.flatnonzero(folds != fold))
    return fit(np.arange(len(labels))), held_out
