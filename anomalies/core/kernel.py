"""Predictions from a bounded set of example offers, in which no offer ever vouches for itself."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from common.arrays import Arrays, Floats, Ints
from engines.encoders.core.arithmetic import NUMPY, Arithmetic

PENALTY = 0.7
CENTROID_SHARE = 0.35
# Of a stored regression onto classes: all that 7,000 examples have in 500 categories.
MOST_EXACT_COEFFICIENTS = 4_000_000
_FITS = ("classes", "weights", "lengths", "lengths_without")


class Solver:
    """Kernel ridge regression. The one costly step serves any targets, so refitting is cheap."""

    def __init__(self, kernel: Floats) -> None:
        self.kernel = kernel
        regularised = kernel.copy()
        regularised[np.diag_indices_from(kernel)] += PENALTY
        # It is symmetric, and LAPACK works in place only on columns.
        self._inverse = linalg.inv(
            regularised.T, overwrite_a=True, check_finite=False, assume_a="pos"
        )
        if not self._inverse.flags.c_contiguous:
            self._inverse = self._inverse.T
        self._leverage = (1 / np.diag(self._inverse) - PENALTY) / np.diag(kernel).clip(min=1e-6)

    def regress(self, targets: Floats | sparse.csr_matrix) -> "Regression":
        return Regression((targets.T @ self._inverse).T, self._leverage)

    def classify(
        self, classes: Ints, weights: Floats, count: int, *, by_centre: float = CENTROID_SHARE
    ) -> tuple["Fits", Floats]:
        """The fits, and what they predict for each example without itself."""
        members, cells = _members(classes, weights, count), (classes, np.arange(len(classes)))
        totals, itself = members.T @ self.kernel, weights * np.diag(self.kernel)
        own = totals[cells]
        squares = np.bincount(classes, weights * own, count)
        without = squares[classes] - 2 * weights * own + weights * itself
        lengths = (np.sqrt(each.clip(min=1e-6)).astype(np.float32) for each in (squares, without))
        fits = Fits(self.regress(members), classes, weights, *lengths)

        predicted = np.divide(totals, fits.lengths[:, None], out=totals)
        predicted[cells] = (own - itself) / fits.lengths_without
        predicted.clip(-1, 1, out=predicted)
        predicted *= by_centre
        # Without an example, ridge regression misses its target by its coefficients over the
        # inverse's diagonal. That spares multiplying by the kernel.
        predicted -= fits.regression.coefficients.T * ((1 - by_centre) / np.diag(self._inverse))
        predicted[cells] += (1 - by_centre) * weights
        return fits, np.ascontiguousarray(predicted.T)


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

    def to_arrays(self, *, of_classes: bool = False) -> Arrays:
        """With thousands of classes, a byte for each coefficient."""
        if not of_classes or self.coefficients.size <= MOST_EXACT_COEFFICIENTS:
            exact = np.ascontiguousarray(self.coefficients)
            return {"coefficients": exact, "leverage": self.leverage}
        # Most are tiny, and add up. Their square roots keep them apart.
        roots = np.sqrt(np.abs(self.coefficients))
        steps = roots.max(axis=1, keepdims=True).clip(min=1e-9) / np.iinfo(np.int8).max
        roots /= steps
        np.copysign(roots.round(out=roots), self.coefficients, out=roots)
        return {"roots": roots.astype(np.int8, "C"), "steps": steps, "leverage": self.leverage}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Regression":
        if "coefficients" in arrays:
            return cls(arrays["coefficients"], arrays["leverage"])
        coefficients = arrays["roots"] * arrays["steps"]
        coefficients *= np.abs(coefficients)
        return cls(coefficients, arrays["leverage"])


@dataclass(frozen=True)
class Fits:
    """How well an offer fits each class: by regression, and by its cosine to the class's centre."""

    regression: Regression
    classes: Ints
    weights: Floats
    lengths: Floats
    lengths_without: Floats  # of each example's class, were the example left out

    def predict(self, likeness: Floats, own: Ints, arithmetic: Arithmetic = NUMPY) -> Floats:
        totals = (_members(self.classes, self.weights, len(self.lengths)).T @ likeness.T).T
        cosines = totals / self.lengths
        rows = np.flatnonzero(own >= 0)
        mine = own[rows]
        others = totals[rows, self.classes[mine]] - self.weights[mine] * likeness[rows, mine]
        cosines[rows, self.classes[mine]] = others / self.lengths_without[mine]
        regressed = self.regression.predict(likeness, own, arithmetic)
        return CENTROID_SHARE * cosines.clip(-1, 1) + (1 - CENTROID_SHARE) * regressed

    def to_arrays(self) -> Arrays:
        own = {name: getattr(self, name) for name in _FITS}
        return own | self.regression.to_arrays(of_classes=True)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Fits":
        return cls(Regression.from_arrays(arrays), *(arrays[name] for name in _FITS))
