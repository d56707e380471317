"""Predictions from a bounded set of example offers, in which no offer ever vouches for itself."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from common.arrays import Arrays, Floats, Ints
from engines.encoders.core.arithmetic import NUMPY, Arithmetic

PENALTY = 1.0
CENTROID_SHARE = 0.35


class Solver:
    """Kernel ridge regression. The one costly step serves any targets, so refitting is cheap."""

    def __init__(self, kernel: Floats) -> None:
        self.kernel = kernel
        regularised = kernel.copy()
        regularised[np.diag_indices_from(kernel)] += PENALTY
        self._inverse = linalg.inv(
            regularised, overwrite_a=True, check_finite=False, assume_a="pos"
        )
        self._leverage = (1 / np.diag(self._inverse) - PENALTY) / np.diag(kernel).clip(min=1e-6)

    def regress(self, targets: Floats | sparse.csr_matrix) -> "Regression":
        return Regression(np.ascontiguousarray((targets.T @ self._inverse).T), self._leverage)

    def classify(self, classes: Ints, weights: Floats, count: int) -> "Fits":
        members = _members(classes, weights, count)
        totals = (members.T @ self.kernel).T[np.arange(len(classes)), classes]
        squares = np.bincount(classes, weights * totals, count)
        without = squares[classes] - 2 * weights * totals + weights**2 * np.diag(self.kernel)
        lengths = (np.sqrt(each.clip(min=1e-6)).astype(np.float32) for each in (squares, without))
        return Fits(self.regress(members), classes, weights, *lengths)


def _members(classes: Ints, weights: Floats, count: int) -> sparse.csr_matrix:
    cells = np.arange(len(classes)), classes
    return sparse.csr_matrix((weights, cells), (len(classes), count), np.float32)


@dataclass(frozen=True)
class Regression:
    coefficients: Floats
    leverage: Floats

    def predict(self, likeness: Floats, own: Ints, arithmetic: Arithmetic = NUMPY) -> Floats:
        """`likeness` is to each example; `own` is the example that a row is, or -1."""
        predicted = arithmetic.multiply(likeness, self.coefficients)
        rows = np.flatnonzero(own >= 0)
        mine = own[rows]
        own_share = likeness[rows, mine] * self.leverage[mine]
        predicted[rows] -= own_share[:, None] * self.coefficients[mine]
        return predicted


@dataclass(frozen=True)
class Fits:
    """How well an offer fits each class: by regression, and by its cosine to the class's centre."""

    regression: Regression
    classes: Ints
    weights: Floats
    lengths: Floats
    lengths_without: Floats  # of each example's class, were the example left out

    def predict(
        self,
        likeness: Floats,
        own: Ints,
        arithmetic: Arithmetic = NUMPY,
        *,
        by_centre: float = CENTROID_SHARE,
    ) -> Floats:
        totals = (_members(self.classes, self.weights, len(self.lengths)).T @ likeness.T).T
        cosines = totals / self.lengths
        rows = np.flatnonzero(own >= 0)
        mine = own[rows]
        others = totals[rows, self.classes[mine]] - self.weights[mine] * likeness[rows, mine]
        cosines[rows, self.classes[mine]] = others / self.lengths_without[mine]
        regressed = self.regression.predict(likeness, own, arithmetic)
        return by_centre * cosines.clip(-1, 1) + (1 - by_centre) * regressed

    def to_arrays(self) -> Arrays:
        own = {name: array for name, array in vars(self).items() if name != "regression"}
        return own | vars(self.regression)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Fits":
        arrays = dict(arrays)
        return cls(Regression(arrays.pop("coefficients"), arrays.pop("leverage")), **arrays)
