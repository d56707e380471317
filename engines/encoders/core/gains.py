"""What a network adds to a model that could do without it, on the catalog's own labels."""

from typing import TypedDict

import numpy as np

from common.arrays import Floats, Ints
from engines.encoders.core.ridge import fit_correction, log_losses

FOLDS, PENALTY = 4, 1.0
# A network has to take this share off the loss to be worth running on every offer.
LEAST_GAIN = 0.02
# Fewer labelled examples show nothing.
FEWEST_TO_MEASURE = 30

# Held-out losses. A version's metrics have them under "gains", by the network's kind.
Gain = TypedDict("Gain", {"without": float, "with": float, "examples": int})


def measure_gain(
    outputs: Floats, labels: Floats, *, without: Floats, weights: Floats, groups: Ints
) -> Gain:
    """What a network's outputs, one column each, add to the held-out log odds `without` them.

    The network must not have learned from these examples. Its weight is cross-validated.
    """
    folds = np.unique(groups, return_inverse=True)[1] % FOLDS
    helped = without.astype(float)
    for fold in np.unique(folds):
        own = folds == fold
        helped[own] += outputs[own] @ fit_correction(
            outputs, labels, start=without, penalty=PENALTY, weights=weights * ~own
        )
    before, after = (np.average(log_losses(x, labels), weights=weights) for x in (without, helped))
    return {"without": float(before), "with": float(after), "examples": len(labels)}


def pays(gain: Gain) -> bool:
    return gain["with"] < (1 - LEAST_GAIN) * gain["without"]
