"""A product's likely neighbours, found without looking at every product or every tag."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from common.arrays import Floats
from recall.core.graph.space import Space
from recall.core.sparse import Ints, entries, keep_largest

# A vector's strongest tags each nominate the products in which they weigh most.
NOMINATING_TAGS = 40
NOMINEES_PER_TAG = 400
SHORTLIST = 300


class Shortlists:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._units = csr_array(diags_array(1 / space.lengths) @ space.rows, dtype=np.float32)
        self._nominees = keep_largest(csr_array(self._units.T), NOMINEES_PER_TAG)
        # Zeros between calls. Clearing only what was used keeps a call's cost from growing.
        self._spread = np.zeros(space.rows.shape[1], np.float32)

    def cosines(
        self, vectors: csr_array, *, also: Sequence[Sequence[int]], least: int
    ) -> Iterator[tuple[Ints, Floats]]:
        """For each vector: its shortlisted rows and its `also`, in order, with exact cosines."""
        spreads = self._space.spreads(vectors)
        votes = keep_largest(spreads, NOMINATING_TAGS) @ self._nominees
        for at, wanted in enumerate(also):
            rows, scores = entries(votes, at)
            if len(rows) > (most := SHORTLIST + least):
                rows = rows[np.argpartition(scores, -most)[-most:]]
            rows = np.sort(
                np.r_[rows, np.array([*set(wanted).difference(rows.tolist())], rows.dtype)]
            )
            reached, reach = entries(spreads, at)
            self._spread[reached] = reach
            cosines = self._units[rows] @ self._spread
            self._spread[reached] = 0
            yield rows, cosines
