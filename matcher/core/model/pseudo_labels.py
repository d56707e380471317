"""Labels for pairs that nobody has judged, from how the written prior groups the catalog."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from common.arrays import Floats, Ints
from matcher.core.clustering.closure import likely_groups, mean_between
from matcher.core.clustering.seller_priors import SellerPriors, listed_twice
from matcher.core.features.conflicts import Conflict, conflict_levels, has_any
from matcher.core.graph import Graph, Knowledge, split_keys
from matcher.core.model.context import (
    PRIOR_WEIGHTS,
    describe_context,
    estimate_seller_priors,
    with_labels,
)
from matcher.core.model.prior import prior_evidence
from matcher.core.offer import Features

# A guess teaches only when it is at least this far from even odds.
SURE = 0.3
# Nor is a pair taught as different that shares a code of this weight, and has no conflict.
SPECIFIC_CODE = 0.7
GUESS_WEIGHT = 0.3
# Most candidates are no match, which would teach a network to say "different" when in doubt.
MATCH_WEIGHT = 2
MOST_NETWORK_EXAMPLES = 16_000


@dataclass(frozen=True)
class Guess:
    groups: Ints
    probabilities: Floats
    priors: SellerPriors


def guess_groups(graph: Graph, features: Features, known: Knowledge) -> Guess:
    evidence, labels = prior_evidence(features), known.labels(graph.left, graph.right)
    priors = estimate_seller_priors(graph, evidence, labels)
    context = describe_context(graph, evidence, known, priors)
    logits = evidence + sum(weight * context[name] for name, weight in PRIOR_WEIGHTS.items())
    vetoed = conflict_levels(features) >= Conflict.VETO
    probabilities = expit(with_labels(np.where(vetoed, np.minimum(logits, -1), logits), labels))
    return Guess(likely_groups(graph, probabilities, known, priors), probabilities, priors)


def guess_labels(graph: Graph, features: Features, known: Knowledge) -> Floats:
    """1 or 0 where a pair's groups, rather than the pair alone, leave little doubt; else NaN."""
    guess = guess_groups(graph, features, known)
    keys, key_of, means = mean_between(graph, guess.probabilities, guess.groups)
    one, other = split_keys(keys)
    sizes = np.bincount(guess.groups)
    twice = listed_twice(graph, guess.groups, keys, guess.priors)
    apart = expit(logit(means.clip(1e-6, 1 - 1e-6)) + (sizes[one] * sizes[other] > 1) * twice)
    belief = np.where(one == other, np.where(sizes[one] > 2, 1, means), apart)[key_of]
    # A seller's own offers share a style, which would be learned as a sign of different products.
    teaches = (np.abs(belief - 0.5) > SURE) & ~graph.same_seller
    identified = features["code_equal"] > SPECIFIC_CODE
    teaches &= (belief > 0.5) | ~identified | (conflict_levels(features) != Conflict.NONE)
    return np.where(teaches, belief > 0.5, np.nan)


def balanced_sample(labels: Floats, hardness: Floats, most: int) -> tuple[Ints, Floats]:
    """About `most` labelled positions, mostly hard ones, and weights that undo that bias."""
    labelled = np.flatnonzero(~np.isnan(labels))
    appeal = np.where(labels[labelled] == 1, 1, hardness[labelled].clip(0.05, 1))
    chances = (
        (appeal * most / max(appeal.sum(), 1)).clip(max=1) if len(appeal) > most else appeal**0
    )
    chosen = np.random.default_rng(0).random(len(labelled)) < chances
    return labelled[chosen], 1 / chances[chosen]


def network_examples(
    graph: Graph, features: Features, known: Knowledge, *, effort: int = 1
) -> tuple[Ints, Floats, Floats]:
    """The positions, labels and weights of the pairs that the networks learn from."""
    answers, guesses = known.labels(graph.left, graph.right), guess_labels(graph, features, known)
    guesses[(guesses == 0) & has_any(features, ("same_identifier", "category_conflict"))] = np.nan
    guessed = np.isnan(answers)
    labels = np.where(guessed, guesses, answers)
    hardness = np.where(guessed, expit(prior_evidence(features) + 3), 1)
    chosen, _ = balanced_sample(labels, hardness, effort * MOST_NETWORK_EXAMPLES)
    weights = np.where(guessed[chosen], GUESS_WEIGHT, 1) * np.where(labels[chosen], MATCH_WEIGHT, 1)
    return chosen, labels[chosen], weights
