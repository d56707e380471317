"""How rare each term is in a catalog, and arithmetic on rows of terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from common.arrays import Flags, Floats, Ints, positions
from engines.encoders.core.bags import Bags, buckets_of, row_sums

# Rarity is judged as if the catalog held this many more offers, so that a
# tiny one weighs its words about equally.
UNSEEN_OFFERS = 500


@dataclass(frozen=True)
class Rarity:
    """In how many offers each hashed term stands."""

    offers: int
    buckets: Ints
    counts: Ints

    @classmethod
    def count(cls, bags: Bags, *, shares: Floats, at_most: Floats | None = None) -> "Rarity":
        """Each document counts for its share, and each term at most as `at_most` says."""
        uses = np.minimum(bags.matrix.T @ shares, np.inf if at_most is None else at_most)
        # Never empty, so that any bucket can be looked up.
        buckets, bucket_of = np.unique(np.r_[0, bags.buckets()], return_inverse=True)
        counts = np.bincount(bucket_of, np.r_[1, np.ceil(uses.round(3))]).astype(np.int64)
        return cls(round(shares.sum()), buckets[counts > 0], counts[counts > 0])

    def uses(self, terms: Sequence[str]) -> Ints:
        at = positions(self.buckets, buckets_of(terms))
        return np.where(at >= 0, self.counts[at], 0)

    def weights(self, terms: Sequence[str]) -> Floats:
        """Inverse document frequencies, scaled so that a term of one or two offers weighs 1."""
        counts = self.uses(terms).clip(min=2)
        total = self.offers + UNSEEN_OFFERS
        return (np.log(total / counts) / np.log(total / 2)).clip(min=0.01).astype(np.float32)


def row_dots(matrix: sparse.csr_matrix, left: Ints, right: Ints) -> Floats:
    return row_sums(matrix[left].multiply(matrix[right]))


def codes_of(values: Sequence[str]) -> Ints:
    """Equal texts get equal numbers, and the empty text gets 0."""
    numbers = {"": 0}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def sums_by(owners: Ints, values: Floats | Flags, count: int) -> Floats:
    return np.asarray(np.bincount(owners, values, count), float)


def maxima_by(owners: Ints, values: Floats | Flags, count: int) -> Floats:
    """0 for an owner without values."""
    maxima = np.zeros(count, np.float32)
    np.maximum.at(maxima, owners, values.astype(np.float32))
    return maxima
