"""What each piece of evidence is worth before anything is learned: log odds, written
down by judgement.
"""

from collections.abc import Sequence

import numpy as np

from matcher.core.features import ATTRIBUTE_PREFIX
from matcher.core.listing import Features, Floats

WEIGHTS = {
    "bias": -8.5,
    # Alike titles make a match likely, if what they share is specific.
    "char_cosine": 5,
    "char_covered": 2,
    "words_covered_high": 2,
    "text_cosine": 1,
    "rarest_shared": 3,
    "rarest_number_shared": 1,
    "shared_weight": 0.5,
    "vagueness": -4,
    # One title may say more than the other; it is when each has
    # something of its own that they differ.
    "missing_share_low": -2,
    "rarest_missing_low": -1,
    "numbers_missing_low": -1,
    "numbers_missing_high": -0.5,
    "rarest_number_missing_low": -2,
    "missing_telling_low": -0.5,
    "missing_telling_high": -0.5,
    "missing_noise": 0.5,
    # Identifiers.
    "barcode_equal": 8,
    "barcode_conflict": -4,
    "code_found": 3.5,
    "code_equal": 1,
    "code_despite_wording": 5,
    "code_described": 3,
    "code_near": 1,
    "code_variant": -1.5,
    "code_conflict": -1.5,
    # Variants of one model.
    "siblings": -8,
    "generation_conflict": -3,
    "tier_conflict": -2.5,
    "swap_conflict": -1,
    "number_conflict": -3,
    "accessory_conflict": -3,
    "voltage_conflict": -5,
    "volume_conflict": -5,
    "capacity_conflict": -4,
    "size_conflict": -4,
    "edition_conflict": -4,
    "contents_conflict": -3,
    "pack_conflict": -3,
    "role_conflict": -2,
    "colour_conflict": -2,
    "weight_conflict": -2,
    "length_conflict": -2,
    "power_conflict": -2,
    "speed_conflict": -2,
    # Variants often share one picture, and one thing is often photographed twice.
    "photos_alike": 1.5,
    "photos_unlike": -0.5,
    # Circumstances.
    "brand_equal": 0.5,
    "brand_conflict": -2,
    "category_conflict": -0.5,
    "price_gap": -2,
}
ATTRIBUTE_WEIGHT = 2
# The values that say nothing either way, which therefore also stand in for missing ones.
NEUTRAL_PRICE_GAP = 0.3
NEUTRAL_ATTRIBUTE_LIKENESS = 0.7
LARGEST_PRICE_GAP = 1.5


def prior_weights(names: Sequence[str]) -> Floats:
    """The bias first, then one weight per name."""
    weights = (
        WEIGHTS.get(name, ATTRIBUTE_WEIGHT * name.startswith(ATTRIBUTE_PREFIX))
        for name in ("bias", *names)
    )
    return np.fromiter(weights, float)


def linear_inputs(features: Features, names: Sequence[str]) -> Floats:
    """A column of ones, then the named features, centred so that a missing one counts as 0."""
    inputs = np.ones((len(features[names[0]]), len(names) + 1), np.float32, order="F")
    for column, name in enumerate(names, start=1):
        values = features[name]
        if name == "price_gap":
            values = np.minimum(values, LARGEST_PRICE_GAP) - NEUTRAL_PRICE_GAP
        elif name.startswith(ATTRIBUTE_PREFIX):
            values = values - NEUTRAL_ATTRIBUTE_LIKENESS
        inputs[:, column] = np.nan_to_num(values)
    return inputs


def prior_evidence(features: Features) -> Floats:
    names = list(features)
    return linear_inputs(features, names) @ prior_weights(names)
