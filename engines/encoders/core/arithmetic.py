"""The dense arithmetic that is worth a GPU. Algorithms are handed it, and default to NumPy's."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating]

NEIGHBOUR_ROWS_AT_ONCE = 500


class Arithmetic:
    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        return left @ right

    def nearest(self, vectors: Matrix, count: int) -> NDArray[np.int32]:
        """For each row, the `count` others with the largest dot products, in no set order."""
        found = []
        for start in range(0, len(vectors), NEIGHBOUR_ROWS_AT_ONCE):
            distances = -vectors[start : start + NEIGHBOUR_ROWS_AT_ONCE] @ vectors.T
            np.fill_diagonal(distances[:, start:], np.inf)
            found.append(np.argpartition(distances, count - 1)[:, :count].astype(np.int32))
        return np.concatenate(found)


NUMPY = Arithmetic()
