"""Fits the first step of scoring, which a few more answers would hardly change."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from common.arrays import Floats, Ints
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.features.comparer import HIDDEN, Comparison
from matcher.core.features.networks import NETWORKS
from matcher.core.graph import Graph
from matcher.core.model.context import estimate_seller_priors
from matcher.core.model.decision import context_inputs
from matcher.core.model.lessons import MANY_LABELS, MANY_OF_EACH, Lessons
from matcher.core.model.pair_model import PairModel
from matcher.core.model.prior import linear_inputs, prior_weights, weighted_sum
from matcher.core.model.pseudo_labels import balanced_sample, guess_labels
from matcher.core.model.verdict import Anchors
from matcher.core.offer import Features

MOST_EXAMPLES = 30_000
FOLDS = 4


@dataclass(frozen=True)
class PairFit:
    model: PairModel
    priors: SellerPriors
    evidence: Floats  # of each pair; where `rich`, from a model that saw nothing of its product
    anchors: Anchors | None  # unless it is `rich`

    @property
    def rich(self) -> bool:
        """It was taught by many labels, and not by pseudo-labels."""
        return self.anchors is None


class Inputs:
    """The pairs' features as the models take them."""

    def __init__(self, features: Features) -> None:
        self.names = tuple(name for name in features if name not in HIDDEN)
        self.matrix, self.prior = linear_inputs(features, self.names), prior_weights(self.names)
        # The networks have learned some pairs by heart, so they are weighed last, on the others.
        self.of_networks = np.isin(["bias", *self.names], NETWORKS)
        self.outputs = self.matrix[:, self.of_networks].copy()
        self.matrix[:, self.of_networks] = 0
        self.hardness = expit(weighted_sum(self.matrix, self.prior) + 3)

    def sample(self, labels: Floats) -> tuple[Ints, Floats]:
        return balanced_sample(labels, self.hardness, MOST_EXAMPLES)


def product_folds(graph: Graph, lessons: Lessons) -> Ints:
    return np.random.default_rng(0).integers(FOLDS, size=len(graph.sellers))[lessons.products]


def fit_pair_model(graph: Graph, comparison: Comparison, lessons: Lessons) -> PairFit:
    inputs, words = Inputs(comparison.features), comparison.words
    truth, folds = lessons.labels[inputs.sample(lessons.labels)[0]], product_folds(graph, lessons)
    rich = bool(len(truth) >= MANY_LABELS and min(truth.sum(), (1 - truth).sum()) >= MANY_OF_EACH)
    if rich:
        targets = np.where(lessons.disputed, np.nan, lessons.labels)
    else:
        targets = guess_labels(graph, comparison.features, lessons.trusted)

    def fit_without(fold: int) -> PairModel:
        rows, shares = inputs.sample(np.where(folds == fold, np.nan, targets))
        examples = inputs.matrix[rows], words[rows], targets[rows]
        shares = shares * lessons.weights[rows]
        return PairModel.fit(*examples, weights=shares, prior=inputs.prior, rich=rich)

    model = fit_without(-1)
    evidence = model.evidence(inputs.matrix, words)
    if rich:
        # The verdict must learn how far to trust evidence about pairs that the trees have not seen.
        for fold in range(FOLDS):
            rows = np.flatnonzero((folds == fold) & ~np.isnan(lessons.labels))
            evidence[rows] = fit_without(fold).evidence(inputs.matrix[rows], words[rows])
    labels = lessons.trusted.labels(graph.left, graph.right)
    priors = estimate_seller_priors(graph, evidence, labels)
    if rich:
        return PairFit(model, priors, evidence, None)
    context = context_inputs(graph, evidence, lessons.trusted, priors)
    return PairFit(model, priors, evidence, Anchors.among(context, inputs.matrix))
