"""Bags of terms as sparse rows."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from common.arrays import Floats, Ints

BUCKETS = 1 << 22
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
        return buckets_of(self.terms)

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


def buckets_of(terms: Iterable[str]) -> Ints:
    """One for each column, of which even bags without terms have one."""
    return np.array([crc32(term.encode()) % BUCKETS for term in terms] or [0], dtype=np.int64)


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


def order_within(groups: Ints, scores: Floats) -> Ints:
    """As `np.lexsort((-scores, groups))`. Sorting numbers is much quicker than a stable argsort."""
    order = places = np.arange(len(groups))
    for key in -scores, groups:
        ranks = np.unique(key, return_inverse=True)[1]
        order = order[np.sort(ranks[order] << 32 | places) & 0xFFFFFFFF]
    return order


def ranks_within(groups: Ints, scores: Floats) -> Ints:
    """Each entry's place in its group, from 0 for the highest score; ties keep their order."""
    order = order_within(groups, scores)
    ordered = groups[order]
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return ranks


def ragged_rows(ends: NDArray[np.integer], wanted: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """For each entry of the wanted rows: its row's place in `wanted`, and its own among all."""
    starts = ends[wanted]
    lengths = ends[wanted + 1] - starts
    owners = np.arange(len(wanted)).repeat(lengths)
    return owners, np.arange(len(owners)) + (starts - lengths.cumsum() + lengths).repeat(lengths)
