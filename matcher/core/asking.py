"""Which pairs to put to curators, and in which order."""

from dataclasses import dataclass

import numpy as np

from common.arrays import Flags, Floats, Ints
from engines.encoders.core.bags import ranks_within
from matcher.core.automation.thresholds import LOWEST_THRESHOLD, Automation
from matcher.core.graph import pair_keys

MOST_CANDIDATES = 12
# However sure the model is of a pair that it may not merge, the answer helps to earn that.
BARRED_AT_MOST = 0.9
# Only answers to likely pairs can earn automation, so this share of them counts as teaching most,
# until there are enough.
TRIAL_SHARE, ENOUGH_TRIALS = 0.2, 15
# After this many answers, the next one teaches half as much as the first.
LESSONS_HALVE_AT = 200
# In first answers that could go either way: a duplicate that no shopper has seen.
DUPLICATE_WORTH = 0.1
# What a further candidate on a screen costs the curator, beside a pair of its own.
CANDIDATE_EFFORT = 0.8
# A screen's pairs have priorities within one step.
PRIORITY_STEP = 1e-6


@dataclass(frozen=True)
class Questions:
    pairs: Ints
    scores: Floats
    priorities: Floats


def shuffled(numbers: Ints) -> Floats:
    """For each number, one between 0 and 1 that looks random and never changes."""
    mixed = numbers.astype(np.uint64)
    for _ in range(3):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed + 1.0) / 2**64)


def choose_pairs(
    left: Ints,
    right: Ints,
    scores: Floats,
    *,
    floors: Floats,
    askable: Flags,
    preferred: Flags | bool = False,
) -> tuple[Ints, Floats]:
    """For each two products that may be one, the preferred or likeliest pair and the mean score.

    `left` and `right` name each pair's products.
    """
    apart = np.flatnonzero((left != right) & askable)
    _, link_of = np.unique(pair_keys(left[apart], right[apart]), return_inverse=True)
    means = np.bincount(link_of, scores[apart]) / np.bincount(link_of)
    best = np.flatnonzero(
        (ranks_within(link_of, (scores + 2 * preferred)[apart]) == 0)
        & (means[link_of] >= floors[apart])
    )
    return apart[best], means[link_of[best]]


def prioritise(
    left: Ints,
    right: Ints,
    scores: Floats,
    *,
    barred: Flags,
    traffic: Ints,
    alone: Flags,
    automation: Automation,
) -> Floats:
    """From 0 to 1, for questions about two products each. Those of one screen follow one another.

    A screen is worth what it teaches and the duplicates that it removes, for the effort. Pairs that
    are asked `alone` are screens of their own. `barred` ones are left to curators at any score.
    """
    if not len(scores):
        return np.empty(0)
    learning = LESSONS_HALVE_AT / (LESSONS_HALVE_AT + automation.answers)
    belief = np.minimum(scores, np.where(barred, BARRED_AT_MOST, 1))
    on_trial = (scores >= LOWEST_THRESHOLD) & (shuffled(pair_keys(left, right)) < TRIAL_SHARE)
    on_trial &= automation.believed < ENOUGH_TRIALS
    values = learning * np.where(on_trial, 1, 4 * belief * (1 - belief))
    values += DUPLICATE_WORTH * scores * (1 + np.log1p(traffic))

    ends = np.unique(np.r_[left, right], return_inverse=True)[1]
    one, other = np.bincount(ends, np.tile(scores, 2))[ends].reshape(2, -1)
    anchors = np.where(alone, pair_keys(left, right), np.where(one >= other, left, right))
    pages = ranks_within(anchors, scores) // MOST_CANDIDATES
    screen_of = np.unique(np.c_[anchors, pages], axis=0, return_inverse=True)[1]
    effort = 1 + CANDIDATE_EFFORT * (np.bincount(screen_of) - 1)
    # Only the best screens would all be of one sort, and teach the model about that sort alone.
    worth = (np.bincount(screen_of, values) / effort)[screen_of] * shuffled(anchors) ** (
        learning / 3
    )
    steps = np.floor(worth / (worth + learning / 2) / PRIORITY_STEP)
    return np.asarray((steps + 0.1 + 0.8 * values / (1 + values)) * PRIORITY_STEP)
