"""From an offer's fit to every category: is it in the wrong one, and where would it belong?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from common.arrays import Flags, Floats, Ints

SUGGESTIONS = 3
# A category this small has told us only half of what is normal in it.
HALF_TRUSTED_SIZE = 4
# What raises a suggestion besides its fit: its size, its department's fit, and being next door.
SIZE_BONUS, DEPARTMENT_BONUS, NEIGHBOUR_BONUS = 0.03, 0.3, 0.2
TEMPERATURE = 0.08
# Few enough for their fits to every category to stay in the processor's cache.
ROWS_AT_ONCE = 128
_AGAINST_A_RIVAL = ("fits_elsewhere", "other_department")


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
    # The class, and the department, that it overlaps; -1 for none.
    twins: Ints
    twin_departments: Ints

    def judge(self, fits: Floats, by_department: Floats, classes: Ints) -> Filing:
        """A class of -1 is an unknown category, against which there is no evidence."""
        rows, filed = np.arange(len(classes)), classes >= 0
        home = np.where(filed, self.departments[classes], -1)
        blocks = (slice(at, at + ROWS_AT_ONCE) for at in range(0, len(rows), ROWS_AT_ONCE))
        suggested = [self._suggest(fits[b], by_department[b], classes[b], home[b]) for b in blocks]
        best, likelihoods = map(np.vstack, zip(*suggested, strict=True))

        own, rival = fits[rows, classes], fits[rows, best[:, 0]]
        trust = filed * self.sizes[classes] / (self.sizes[classes] + HALF_TRUSTED_SIZE)
        evidence = {
            "fits_elsewhere": strength(rival) - strength(own),
            "untypical": strength(self.usual_fits[classes]) - strength(own),
            "other_department": by_department.max(axis=1) - by_department[rows, home],
        }
        # With no other category to go to, an odd offer is merely odd.
        has_others = len(self.categories) > 1
        evidence = {name: values * trust * has_others for name, values in evidence.items()}
        return self.excuse_twins(Filing(own * filed, trust, evidence, best, likelihoods), classes)

    def overlap(self, classes: Ints, rivals: Ints) -> Flags:
        same_goods = self.departments[rivals] == self.twin_departments[classes]
        return np.asarray(
            (classes >= 0) & (rivals >= 0) & (same_goods | (rivals == self.twins[classes]))
        )

    def excuse_twins(self, filing: Filing, classes: Ints) -> Filing:
        apart = ~self.overlap(classes, filing.suggestions[:, 0])
        excused = {name: filing.evidence[name] * apart for name in _AGAINST_A_RIVAL}
        return replace(filing, evidence=filing.evidence | excused)

    def _suggest(
        self, fits: Floats, by_department: Floats, classes: Ints, home: Ints
    ) -> tuple[Ints, Floats]:
        rows, filed = np.arange(len(classes)), classes >= 0
        bonus = DEPARTMENT_BONUS * by_department
        bonus[rows[filed], home[filed]] += NEIGHBOUR_BONUS
        appeal = fits + bonus.take(self.departments, axis=1)
        appeal += (SIZE_BONUS * np.log1p(self.sizes)).astype(appeal.dtype)
        chances = softmax(appeal / TEMPERATURE, axis=1)
        # Its own class comes last of all.
        appeal[rows[filed], classes[filed]] = np.finfo(appeal.dtype).min
        best = np.empty((len(rows), min(SUGGESTIONS, len(self.categories))), np.int64)
        for place in best.T:
            place[:] = appeal.argmax(axis=1)
            appeal[rows, place] = -np.inf
        return best, np.take_along_axis(chances, best, 1)
