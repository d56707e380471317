"""What each piece of evidence is worth before anything is learned: log odds, written
down by judgement.
"""

from collections.abc import Sequence

import numpy as np

from common.arrays import Floats
from matcher.core.features.columns import COLUMN_PREFIX
from matcher.core.features.conflicts import DOUBTS, UNEXPLAINED, VETOES
from matcher.core.offer import Features

WEIGHTS = {
    "bias": -7.5,
    # Alike titles make a match likely, if what they share is specific.
    "char_cosine": 2.5,
    "word_cosine": 3,
    "char_covered": 1,
    "words_covered_high": 3,
    "text_cosine": 1,
    "rarest_shared": 2,
    "rarest_number_shared_low": 1,
    "shared_weight": 1,
    "vagueness": -2,
    "generic": -2.5,
    "contrast": -2,
    "variant_missing_low": -0.5,
    # One title may say more than the other; it is when each has something of its own, that
    # sellers seldom leave out, that they differ.
    "missing_share_low": -1,
    "rarest_missing_low": -1,
    "greatest_surprise_low": -0.5,
    "greatest_surprise_high": -0.25,
    "numbers_missing_low": -1,
    "rarest_missing_high": -0.5,
    "rarest_number_missing_low": -2,
    "other_amount": -0.5,
    "other_number": -0.5,
    "other_word": -0.5,
    # Model codes.
    "code_found": 3,
    "code_extended": -1,
    "code_despite_wording": 5,
    "code_described": 3,
    "code_near": 1,
    "code_variant": -1.5,
    "code_conflict": -1.5,
    "code_expected": -2,
    "relisted_model": 10,
    # Variants often share one picture, and one thing is often photographed twice.
    "photos_alike": 1.5,
    "photos_unlike": -0.5,
    # Circumstances.
    "brand_equal": 0.5,
    "own_variant": -3,
    "category_conflict": -0.5,
    "price_gap": -2,
    **dict.fromkeys(VETOES, -3),
    **dict.fromkeys(DOUBTS, -2),
    **dict.fromkeys((*UNEXPLAINED, "amount_conflict", "department_conflict"), 0),
    "added_conflict": 0,
    "column_conflict": 0,
    "key_conflict": 0,
    "variant_conflict": 0,
    "total_conflict": 0,
    "order_conflict": -1,
    "swap_conflict": -1,
}
COLUMN_WEIGHT = 2
# The values that say nothing either way, which therefore also stand in for missing ones.
NEUTRAL_PRICE_GAP = 0.3
NEUTRAL_COLUMN_LIKENESS = 0.7
LARGEST_PRICE_GAP = 1.5


def prior_weights(names: Sequence[str]) -> Floats:
    """The bias first, then one weight per name."""
    weights = (
        WEIGHTS.get(name, COLUMN_WEIGHT * name.startswith(COLUMN_PREFIX))
        for name in ("bias", *names)
    )
    return np.fromiter(weights, float)


def _centred(features: Features, name: str) -> Floats:
    """So that a missing value counts as 0."""
    values = features[name]
    if name == "price_gap":
        values = np.minimum(values, LARGEST_PRICE_GAP) - NEUTRAL_PRICE_GAP
    elif name.startswith(COLUMN_PREFIX):
        values = values - NEUTRAL_COLUMN_LIKENESS
    missing = np.isnan(values)
    return np.where(missing, 0, values) if missing.any() else values


def linear_inputs(features: Features, names: Sequence[str]) -> Floats:
    """A column of ones, then the named features."""
    inputs = np.empty((len(features[names[0]]), len(names) + 1), np.float32, order="F")
    inputs[:, 0] = 1
    for column, name in enumerate(names, start=1):
        inputs[:, column] = _centred(features, name)
    return inputs


def weigh_features(features: Features, names: Sequence[str], weights: Floats) -> Floats:
    """As `linear_inputs(features, names) @ weights`, without holding the inputs."""
    total = np.full(len(features[names[0]]), float(weights[0]))
    for at in np.flatnonzero(weights[1:]).tolist():
        total += np.float64(weights[1 + at]) * _centred(features, names[at])
    return total


def weighted_sum(inputs: Floats, weights: Floats) -> Floats:
    """As `inputs @ weights`, which would first copy all the inputs to double precision."""
    return np.asarray(np.einsum("ij,j->i", inputs, weights))


def prior_evidence(features: Features) -> Floats:
    names = list(features)
    return weigh_features(features, names, prior_weights(names))
