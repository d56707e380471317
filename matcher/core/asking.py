"""Which pairs to put to curators, and in which order."""

from dataclasses import dataclass

import numpy as np

from encoders.core.bags import ranks_within
from matcher.core.graph import pair_keys
from matcher.core.listing import Flags, Floats, Ints

# An answer about a product often settles the other questions about it, so those can wait.
REPEAT_DISCOUNT = 0.3


@dataclass(frozen=True)
class Questions:
    pairs: Ints
    scores: Floats
    priorities: Floats


def choose_questions(
    left: Ints, right: Ints, scores: Floats, *, floors: Floats, askable: Flags
) -> Questions:
    """One pair for each two products that may be one. `left` and `right` name each pair's products.

    The less sure the model is of two products, the more their answer teaches it.
    """
    apart = np.flatnonzero((left != right) & askable)
    _, link_of = np.unique(pair_keys(left[apart], right[apart]), return_inverse=True)
    means = np.bincount(link_of, scores[apart]) / np.bincount(link_of)
    best = np.flatnonzero(
        (ranks_within(link_of, scores[apart]) == 0) & (means[link_of] >= floors[apart])
    )
    pairs, means = apart[best], means[link_of[best]]
    doubt = 4 * means * (1 - means)
    repeats = (
        ranks_within(np.r_[left[pairs], right[pairs]], np.tile(doubt, 2)).reshape(2, -1).max(axis=0)
    )
    return Questions(pairs, means, doubt * REPEAT_DISCOUNT ** repeats.clip(max=4))
