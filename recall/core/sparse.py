"""The few operations on sparse rows that SciPy lacks, or does too slowly for one request."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from common.arrays import Arrays, Floats
from engines.encoders.core.bags import ragged_rows

Ints = NDArray[np.integer[Any]]


def matrix(values: ArrayLike, rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Any:
    """Values at the same place are added."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.asarray(values, np.float32), places), shape=shape)


def row_of_each(rows: csr_array) -> Ints:
    return np.repeat(np.arange(rows.shape[0], dtype=np.int32), np.diff(rows.indptr))


def keep_largest(rows: csr_array, count: int) -> csr_array:
    """Each row's largest positive values."""
    kept = rows.copy()
    kept.data[kept.data < 0] = 0
    kept.eliminate_zeros()
    for row in np.flatnonzero(np.diff(kept.indptr) > count):
        values = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        values[np.argpartition(-values, count)[count:]] = 0
    kept.eliminate_zeros()
    kept.sort_indices()
    return kept


def entries(rows: csr_array, row: int) -> tuple[Ints, Floats]:
    span = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[span], rows.data[span]


class Gathered(NamedTuple):
    """Entries of some rows. An owner is a place among those rows."""

    owners: Ints
    columns: Ints
    values: Floats

    def sums(self, width: int) -> Floats:
        return np.bincount(self.columns, self.values, width).astype(np.float32)

    def main_owner(self, column: int) -> int:
        return int(self.owners[(self.values * (self.columns == column)).argmax()])


def gather(rows: csr_array, wanted: Ints, weights: Floats) -> Gathered:
    """The entries of the wanted rows, each times its row's weight."""
    owners, places = ragged_rows(rows.indptr, wanted)
    values = rows.data.take(places) * weights.take(owners)
    return Gathered(owners, rows.indices.take(places), values)


def weighted_sum(rows: csr_array, wanted: Ints, weights: Floats) -> Floats:
    return gather(rows, wanted, weights).sums(rows.shape[1])


def best(scores: Floats, count: int) -> Ints:
    """Where the highest positive scores are, best first. Of equals, the earlier leads."""
    # The highest of each column are distinct scores, so they give a floor without a full sort.
    columns = 8 * max(count, 16)
    table = scores[: len(scores) // columns * columns].reshape(-1, columns)
    floor = np.sort(table.max(axis=0, initial=0))[-count]
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return found[np.argsort(-scores[found], kind="stable")[:count]]


def pack_matrix(name: str, rows: csr_array) -> Arrays:
    # Narrow indices halve what each request has to read from memory.
    width = np.int32 if rows.nnz < 2**31 else np.int64
    indices, indptr = rows.indices.astype(width), rows.indptr.astype(width)
    parts = {"data": rows.data, "indices": indices, "indptr": indptr, "shape": np.array(rows.shape)}
    return {f"{name}.{part}": array for part, array in parts.items()}


def unpack_matrix(name: str, arrays: Arrays) -> csr_array:
    parts = tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
    return csr_array(parts, shape=tuple(arrays[f"{name}.shape"]))


def pack_lines(lines: list[str]) -> NDArray[np.uint8]:
    """NumPy's own strings would all take the room of the longest."""
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)


def unpack_lines(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def resized(rows: csr_array, height: int, width: int) -> csr_array:
    """With empty rows and columns added, and the same entries in memory."""
    ends = np.pad(rows.indptr, (0, height - rows.shape[0]), "edge")
    return csr_array((rows.data, rows.indices, ends), shape=(height, width))
