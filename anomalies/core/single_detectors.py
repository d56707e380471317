"""The three published detectors. Each takes vectors of length 1; below 0 means anomalous."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from common.arrays import Flags
from engines.encoders.core.arithmetic import NUMPY, Arithmetic

Vectors = NDArray[np.float32]
Scores = NDArray[np.float64]
Similarity = Callable[[Vectors, Vectors], NDArray[np.floating]]

# Cosines and scores that differ by less than this differ by rounding alone.
ROUNDING = 1e-4
# These are the published method's, but for the sample, which bounds DBSCAN's cost.
DEVIATIONS = 2
FEWEST_FOR_DENSITY, DENSITY_SAMPLE = 100, 1000
NEIGHBOUR_SHARE, FEWEST_NEIGHBOURS = 0.05, 5
EVEN_ODDS = 0.5


def unit(vectors: NDArray[np.floating]) -> Vectors:
    rows = np.asarray(vectors, np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-12))


def seeded_sample(count: int, most: int) -> NDArray[np.int64]:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


@dataclass(frozen=True)
class CosineDetector:
    """An offer's mean cosine to the others, less the category's mean less two deviations."""

    total: Scores
    count: int
    floor: float

    @classmethod
    def fit(cls, vectors: Vectors) -> "CosineDetector":
        total, count = vectors.sum(axis=0, dtype=np.float64), len(vectors)
        typicality = cls(total, count, 0).score(vectors, np.ones(count, bool))
        return cls(total, count, float(typicality.mean() - DEVIATIONS * typicality.std()))

    def score(self, vectors: Vectors, members: Flags) -> Scores:
        summed = vectors @ self.total.astype(np.float32)
        return (summed.astype(np.float64) - members) / (self.count - members) - self.floor


@dataclass(frozen=True)
class DensityDetector:
    """DBSCAN: eps less the distance to the nearest core point, which for a core point is itself."""

    cores: NDArray[np.float16]
    eps: float

    @classmethod
    def fit(cls, vectors: Vectors, outside: Vectors) -> "DensityDetector":
        if len(vectors) < FEWEST_FOR_DENSITY:
            vectors = np.concatenate([vectors, outside])
        if len(vectors) < FEWEST_FOR_DENSITY:
            return cls(vectors[:0].astype(np.float16), 0)
        from sklearn.cluster import DBSCAN  # takes a second, which scoring can save

        sample = vectors[seeded_sample(len(vectors), DENSITY_SAMPLE)]
        min_samples = max(FEWEST_NEIGHBOURS, ceil(NEIGHBOUR_SHARE * len(sample)))
        distances = np.maximum(1 - sample @ sample.T, 0)
        np.fill_diagonal(distances, np.inf)
        nearest = np.sort(distances, axis=1)[:, :min_samples]
        reach = nearest.mean(axis=1, dtype=np.float64)
        eps = float(reach.mean() + reach.std())
        np.fill_diagonal(distances, 0)
        found = DBSCAN(eps + ROUNDING, min_samples=min_samples, metric="precomputed").fit(distances)
        return cls(sample[found.core_sample_indices_].astype(np.float16), eps)

    def score(self, vectors: Vectors, arithmetic: Arithmetic = NUMPY) -> Scores:
        if not len(self.cores):
            return np.zeros(len(vectors))
        cosines = arithmetic.multiply(vectors, unit(self.cores).T)
        return self.eps - (1 - cosines.max(axis=1).astype(np.float64))


@dataclass(frozen=True)
class ReferenceDetector:
    """The network's mean similarity to the references, less a half. NaN with none to compare."""

    references: NDArray[np.float16]

    def score(self, vectors: Vectors, members: Flags, similarity: Similarity | None) -> Scores:
        missing = np.full(len(vectors), np.nan)
        if similarity is None or not len(self.references):
            return missing
        references = unit(self.references)
        cosines = vectors @ references.T
        itself = np.flatnonzero(members & (cosines.max(axis=1) > 1 - ROUNDING))
        counted = np.ones(cosines.shape, bool)
        counted[itself, cosines[itself].argmax(axis=1)] = False
        summed = (similarity(vectors, references) * counted).sum(axis=1)
        counts = counted.sum(axis=1)
        return np.divide(summed, counts, out=missing, where=counts > 0) - EVEN_ODDS

    def nearest(self, vectors: Vectors) -> Scores:
        """The cosine to the nearest reference."""
        if not len(self.references):
            return np.full(len(vectors), np.nan)
        return np.asarray((vectors @ unit(self.references).T).max(axis=1), np.float64)
