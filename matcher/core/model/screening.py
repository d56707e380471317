"""Keeps a marketplace's own mistakes from being learned along with its groups."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from common.arrays import Flags, Floats
from engines.encoders.core.ridge import fit_correction
from matcher.core.clustering.import_checks import find_doubles, find_mixed
from matcher.core.features.comparer import HIDDEN
from matcher.core.features.conflicts import VETOES, has_any
from matcher.core.features.networks import NETWORKS
from matcher.core.graph import Graph, Knowledge, members_of
from matcher.core.model.context import contextual_logits, estimate_seller_priors
from matcher.core.model.prior import linear_inputs, prior_weights, weighted_sum
from matcher.core.model.pseudo_labels import balanced_sample
from matcher.core.offer import Features

# A linear model cannot learn pairs by heart, so what it disputes this surely is not trained on.
SUSPECT_FROM = 0.9
# The mistakes blunt the first fit, so a second is made without those that it found.
ROUNDS = 2
MOST_EXAMPLES = 20_000
PENALTY = 5
SHARED_IDENTIFIER_LOG_ODDS = 6


def without_suspects(graph: Graph, features: Features, known: Knowledge) -> Knowledge:
    """What is known, with the offers that seem wrongly grouped taken for new ones.

    The judge is linear: it learns what this marketplace calls one product, but unlike trees and
    networks it cannot learn single pairs by heart.
    """
    imported = (known.imported[graph.left] > 0) & (known.imported[graph.right] > 0)
    if not imported.any():
        return known
    names = [name for name in features if name not in (*HIDDEN, *NETWORKS)]
    inputs = linear_inputs(features, names)
    shared = (features["same_identifier"] > 0) & ~has_any(features, VETOES)
    prior = weighted_sum(inputs, prior_weights(names))
    answers = known.without_imports().labels(graph.left, graph.right)
    trusted = known
    for _ in range(ROUNDS):
        labels = trusted.labels(graph.left, graph.right)
        chosen, weights = balanced_sample(labels, expit(prior + 3), MOST_EXAMPLES)
        if not len(chosen):
            break
        priors = estimate_seller_priors(graph, prior, labels)
        start = contextual_logits(graph, prior, answers, priors)
        correction = fit_correction(
            inputs[chosen], labels[chosen], start=start[chosen], penalty=PENALTY, weights=weights
        )
        evidence = prior + weighted_sum(inputs, correction) + SHARED_IDENTIFIER_LOG_ODDS * shared
        scores = expit(contextual_logits(graph, evidence, answers, priors))
        suspects = _suspects(graph, scores, known, askable=imported & np.isnan(answers))
        trusted = replace(known, imported=np.where(suspects, 0, known.imported))
    return trusted


def _suspects(graph: Graph, scores: Floats, known: Knowledge, *, askable: Flags) -> Flags:
    """The smaller side of each dispute."""
    floors, groups = np.full(len(scores), SUSPECT_FROM), known.groups
    members, suspects = members_of(groups), np.zeros(len(groups), bool)
    for check in (
        *find_mixed(graph, scores, groups, floors=floors, askable=askable, tied=known.same),
        *find_doubles(graph, scores, groups, floors=floors, askable=askable),
    ):
        ends = graph.left[check.pair], graph.right[check.pair]
        suspects[min(check.sides or [members[groups[end]] for end in ends], key=len)] = True
    return suspects
