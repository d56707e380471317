"""Bags of terms as sparse rows, and how rare each term is in a catalog."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy import sparse

from matcher.core.listing import Flags, Floats, Ints

BUCKETS = 1 << 22
# Rarity is judged as if the catalog held this many more offers, so that a
# tiny one weighs its words about equally.
UNSEEN_OFFERS = 500
GRAM_SIZES = (3, 4)


class Bags:
    """One row of ones per document, over the terms that these documents use."""

    def __init__(self, documents: Iterable[Iterable[str]]) -> None:
        columns: dict[str, int] = {}
        indices: list[int] = []
        ends = [0]
        for document in documents:
            indices.extend({columns.setdefault(term, len(columns)) for term in document})
            ends.append(len(indices))
        self.terms = list(columns)
        shape = len(ends) - 1, max(len(columns), 1)
        self.matrix = sparse.csr_matrix(
            (np.ones(len(indices), np.float32), indices, ends), shape=shape
        )
        self.matrix.sort_indices()

    def buckets(self) -> Ints:
        return np.array(
            [crc32(term.encode()) % BUCKETS for term in self.terms] or [0], dtype=np.int64
        )

    def grams(self) -> "Bags":
        """The same documents by character n-grams, each distinct term cut up only once."""
        padded = [f" {term} " for term in self.terms] or [""]
        grams = Bags(
            [word[at : at + n] for n in GRAM_SIZES for at in range(len(word) - n + 1)]
            for word in padded
        )
        grams.matrix = (self.matrix @ grams.matrix).sign()
        grams.matrix.sort_indices()
        return grams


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
        counts = np.zeros(BUCKETS, np.int64)
        np.add.at(counts, bags.buckets(), np.ceil(uses.round(3)).astype(np.int64))
        counts[0] += 1  # never empty, so that any bucket can be looked up
        used = np.flatnonzero(counts)
        return cls(round(shares.sum()), used, counts[used])

    def has(self, bags: Bags) -> Flags:
        return np.isin(bags.buckets(), self.buckets)

    def weights(self, bags: Bags) -> Floats:
        """Inverse document frequency per column, scaled so that a term of one or two
        offers weighs 1.
        """
        buckets = bags.buckets()
        at = np.searchsorted(self.buckets, buckets).clip(max=len(self.buckets) - 1)
        counts = np.where(self.buckets[at] == buckets, self.counts[at], 0).clip(min=2)
        total = self.offers + UNSEEN_OFFERS
        return (np.log(total / counts) / np.log(total / 2)).clip(min=0.01).astype(np.float32)


def weighted(matrix: sparse.csr_matrix, weights: Floats) -> sparse.csr_matrix:
    return sparse.csr_matrix(
        (matrix.data * weights[matrix.indices], matrix.indices, matrix.indptr), matrix.shape
    )


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    lengths = np.sqrt(row_sums(matrix.multiply(matrix)))
    data = matrix.data / np.repeat(lengths, np.diff(matrix.indptr))
    return sparse.csr_matrix((data, matrix.indices, matrix.indptr), matrix.shape)


def row_sums(matrix: sparse.csr_matrix) -> Floats:
    return np.asarray(matrix @ np.ones(matrix.shape[1], np.float32))


def row_maxima(matrix: sparse.csr_matrix) -> Floats:
    return np.asarray(matrix.max(axis=1).toarray()).ravel()


def row_dots(matrix: sparse.csr_matrix, left: Ints, right: Ints) -> Floats:
    return row_sums(matrix[left].multiply(matrix[right]))


def codes_of(values: Sequence[str]) -> Ints:
    """Equal texts get equal numbers, and the empty text gets 0."""
    numbers = {"": 0}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def ranks_within(groups: Ints, scores: Floats) -> Ints:
    """Each entry's place in its group, from 0 for the highest score; ties keep their order."""
    order = np.lexsort((-scores, groups))
    ordered = groups[order]
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return ranks
