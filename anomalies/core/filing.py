"""From an offer's fit to every category: is it in the wrong one, and where would it belong?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from common.arrays import Floats, Ints

SUGGESTIONS = 3
# A category this small has told us only half of what is normal in it.
HALF_TRUSTED_SIZE = 4
# What raises a suggestion besides its fit: its size, its department's fit, and being next door.
SIZE_BONUS, DEPARTMENT_BONUS, NEIGHBOUR_BONUS = 0.03, 0.3, 0.1
TEMPERATURE = 0.08


def strength(fit: Floats) -> Floats:
    """Nothing against a little says more than much against more."""
    return np.asarray(np.sqrt(np.maximum(fit, 0) + 0.02))


@dataclass(frozen=True)
class Filing:
    own: Floats
    trust: Floats
    evidence: dict[str, Floats]
    suggestions: Ints  # classes, best first
    likelihoods: Floats


@dataclass(frozen=True)
class Tree:
    """Per class: its category's id, its department, its size and its members' median fit."""

    categories: Ints
    departments: Ints
    sizes: Ints
    usual_fits: Floats
    # The class that most members fit better, or -1. The two overlap,
    # which is no fault of any member.
    twins: Ints

    def judge(self, fits: Floats, by_department: Floats, classes: Ints) -> Filing:
        """A class of -1 is an unknown category, against which there is no evidence."""
        rows, filed = np.arange(len(classes)), classes >= 0
        count = len(self.categories)
        home = np.where(filed, self.departments[classes], -1)
        appeal = (
            fits
            + SIZE_BONUS * np.log1p(self.sizes)
            + DEPARTMENT_BONUS * by_department[:, self.departments]
            + NEIGHBOUR_BONUS * (home[:, None] == self.departments)
        )
        chances = softmax(appeal / TEMPERATURE, axis=1)
        appeal[rows[filed], classes[filed]] = -np.inf
        most = min(SUGGESTIONS, count)
        best = np.argpartition(-appeal, most - 1, axis=1)[:, :most]
        best = np.take_along_axis(
            best, np.argsort(-np.take_along_axis(appeal, best, 1), 1, kind="stable"), 1
        )

        own, rival = fits[rows, classes], fits[rows, best[:, 0]]
        trust = filed * self.sizes[classes] / (self.sizes[classes] + HALF_TRUSTED_SIZE)
        evidence = {
            "fits_elsewhere": strength(rival) - strength(own),
            "untypical": strength(self.usual_fits[classes]) - strength(own),
            "other_department": by_department.max(axis=1) - by_department[rows, home],
        }
        for name in "fits_elsewhere", "other_department":
            evidence[name] *= best[:, 0] != self.twins[classes]
        # With no other category to go to, an odd offer is merely odd.
        evidence = {name: values * trust * (count > 1) for name, values in evidence.items()}
        return Filing(own * filed, trust, evidence, best, np.take_along_axis(chances, best, 1))
