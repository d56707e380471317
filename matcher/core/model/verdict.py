"""Fits the second step of scoring, which weighs a pair's evidence with its context."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from common.arrays import Floats, Ints
from engines.encoders.core.ridge import fit_correction
from matcher.core.model.context import ADDITIVE, CONTEXT, PRIOR_WEIGHTS
from matcher.core.model.prior import weighted_sum
from matcher.core.model.trees import Trees

CONTEXT_TREE_ROUNDS = 60
# How firmly each weight is held at its starting value, in ridge penalties.
BIAS_PENALTY, LOG_ODDS_PENALTY = 0.5, 20
# Of log odds, the rest of the context, and features. Few labels come from a few corners of the
# catalog, which the context tells apart better than single features do.
MANY, FEW = (LOG_ODDS_PENALTY, 2, 2), (12, 0.5, 4)
# Of the pairs with log odds this clear, so many on each side count as so much of a label each.
CLEAR, ANCHORS, ANCHOR_WEIGHT = 4, 300, 0.03
_LOG_ODDS = np.array([True, *(name in ADDITIVE for name in CONTEXT)])
_BIAS = len(_LOG_ODDS)
_OF_CONTEXT = np.array([1, *(PRIOR_WEIGHTS.get(name, 0) for name in CONTEXT)], float)


def _penalties(firmness: tuple[float, float, float], inputs: int) -> Floats:
    log_odds, context, features = firmness
    of_features = np.full(inputs - 1, features)
    return np.r_[np.where(_LOG_ODDS, log_odds, context), BIAS_PENALTY, of_features]


class Anchors(NamedTuple):
    """For few labels. A catalog's clear cases are held near their verdicts, or one odd label would
    move all. And weights turn about its typical doubtful pair, so that a lesson from an unusual one
    stays with those.
    """

    centre: Floats
    inputs: Floats
    labels: Floats

    @classmethod
    def among(cls, context: Floats, inputs: Floats) -> "Anchors":
        """Given all of the catalog's pairs."""
        logits, rng = context @ _OF_CONTEXT, np.random.default_rng(0)
        doubt = expit(logits) * expit(-logits) + 1e-9
        centre = np.r_[doubt @ context, 0, weighted_sum(inputs.T[1:], doubt)] / (doubt.sum() or 1)
        sides = np.flatnonzero(logits > CLEAR), np.flatnonzero(logits < -CLEAR)
        rows = np.concatenate([rng.permutation(side)[:ANCHORS] for side in sides])
        return cls(centre, np.column_stack([context[rows], inputs[rows]]), expit(logits[rows]))


class Verdict:
    """The weights of context and features, and trees on the context."""

    def __init__(self, context: Floats, inputs: Floats, labels: Floats, weights: Floats) -> None:
        self._context, self._inputs = context, np.column_stack([context, inputs])
        self._labels, self._weights = labels, weights
        self._start = np.r_[_OF_CONTEXT, np.zeros(inputs.shape[1])]
        self._penalty = _penalties(MANY, inputs.shape[1])
        self._centre: Floats = np.zeros(len(self._start))

    def anchor(self, anchors: Anchors) -> None:
        self._centre, self._penalty = anchors.centre, _penalties(FEW, len(self._start) - _BIAS)
        self._inputs = np.r_[self._inputs, anchors.inputs]
        self._labels = np.r_[self._labels, anchors.labels]
        self._weights = np.r_[self._weights, np.full(len(anchors.labels), ANCHOR_WEIGHT)]

    def fit(self, rows: Ints, *, rich: bool) -> tuple[Floats, Trees]:
        anchored = np.r_[rows, len(self._context) : len(self._inputs)]
        inputs, labels, weights = (
            each[anchored] for each in (self._inputs, self._labels, self._weights)
        )
        correction = fit_correction(
            inputs - self._centre,
            labels,
            start=inputs @ self._start,
            penalty=self._penalty,
            weights=weights,
        )
        correction[_BIAS] -= correction @ self._centre
        linear = self._start + correction
        if not rich:
            return linear, Trees()
        return linear, Trees.fit(
            self._context[rows],
            labels,
            start=inputs @ linear,
            weights=weights,
            rounds=CONTEXT_TREE_ROUNDS,
        )

    def cross_validate(self, folds: Ints, *, rich: bool) -> Floats:
        """The pairs of a negative fold are always learned from, and get no score."""
        held_out = np.zeros(len(folds))
        for fold in np.unique(folds[folds >= 0]):
            unseen = np.flatnonzero(folds == fold)
            linear, trees = self.fit(np.flatnonzero(folds != fold), rich=rich)
            held_out[unseen] = self._inputs[unseen] @ linear + trees.correction(
                self._context[unseen]
            )
        return held_out
