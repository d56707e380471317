"""Cosines between vectors that have one dimension for each edge, without building them.

Two tags' vectors meet only in the edge between them, so their dot product is its weight squared,
and a tag's own is the sum of its squared weights. That sparse matrix, the kernel, is all it takes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from common.arrays import Floats
from recall.core.sparse import Ints, row_of_each, weighted_sum

# Or a tag without edges would be a zero vector.
SELF_LOOP = 0.1
ROWS_AT_ONCE = 2_000


def dot_products(weights: csr_array) -> csr_array:
    """Of the tags' vectors, as published, from the symmetric matrix of edge weights."""
    squares = weights * weights
    return csr_array(squares + diags_array(squares.sum(axis=1) + SELF_LOOP**2))


def unit_diagonal(kernel: csr_array) -> csr_array:
    """Makes every tag's vector one long, so that a tag with many edges does not drown the rest."""
    scale = diags_array(kernel.diagonal() ** -0.5)
    return csr_array(scale @ kernel @ scale)


@dataclass(frozen=True)
class Space:
    """Rows of tag weights, and the length of each under the kernel."""

    rows: csr_array
    kernel: csr_array
    lengths: Floats

    @classmethod
    def of(cls, rows: csr_array, kernel: csr_array) -> "Space":
        return cls(rows, kernel, _lengths(rows, kernel))

    def under(self, kernel: csr_array, changed_tags: Ints) -> "Space":
        """The same rows under a kernel that differs only between these tags."""
        marks = np.zeros(self.rows.shape[1], np.float32)
        marks[changed_tags] = 1
        touched = np.flatnonzero(self.rows @ marks)
        lengths = self.lengths.copy()
        lengths[touched] = _lengths(self.rows[touched], kernel)
        return Space(self.rows, kernel, lengths)

    def spread(self, tags: Ints, weights: Floats) -> Floats:
        """Every tag's dot product with this vector, made one long."""
        reached = weighted_sum(self.kernel, tags, weights)
        return reached / max(float(reached[tags] @ weights), 1e-12) ** 0.5

    def spreads(self, vectors: csr_array) -> csr_array:
        """As `spread`, for each row."""
        reached = csr_array(vectors @ self.kernel)
        lengths = (reached * vectors).sum(axis=1).clip(min=1e-12) ** 0.5
        reached.data /= lengths[row_of_each(reached)]
        return reached

    def all_cosines(self, vectors: csr_array) -> Floats:
        """A row for each vector. Together they take one pass through the rows."""
        products = self.rows @ self.spreads(vectors).T.toarray(order="C")
        return np.divide(products.T, self.lengths, order="C")

    def cosines(self, spread: Floats) -> Floats:
        return np.asarray(self.rows @ spread / self.lengths)


def differing_tags(one: csr_array, other: csr_array) -> Ints:
    """Enough tags that every differing entry lies in the row or the column of one of them."""
    difference = abs(one - other) > 1e-6
    difference.eliminate_zeros()
    rows, columns = row_of_each(difference), difference.indices
    changes = np.diff(difference.indptr)
    return np.unique(np.where(changes[rows] >= changes[columns], rows, columns))


def _lengths(rows: csr_array, kernel: csr_array) -> Floats:
    squares, half = np.zeros(rows.shape[0], kernel.dtype), _folded(kernel)
    for start in range(0, rows.shape[0], ROWS_AT_ONCE):
        block = rows[start : start + ROWS_AT_ONCE]
        squares[start : start + ROWS_AT_ONCE] = (block @ half * block).sum(axis=1)
    # A row without tags then has a cosine of 0 to everything.
    return np.sqrt(np.where(squares > 1e-12, squares, np.inf))


def _folded(kernel: csr_array) -> csr_array:
    """Each edge once, doubled, in the row of the tag with fewer. No row is then long."""
    places = np.argsort(np.argsort(np.diff(kernel.indptr), kind="stable"))
    half = kernel.copy()
    half.data *= 1 + np.sign(places[kernel.indices] - places[row_of_each(kernel)])
    half.eliminate_zeros()
    return half
