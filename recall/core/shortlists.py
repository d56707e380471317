"""A product's likely neighbours, found without looking at every product or every tag."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from common.arrays import Floats
from recall.core.space import Space
from recall.core.sparse import Ints, best, gather, keep_largest

# A vector's strongest tags each nominate the products in which they weigh most.
NOMINATING_TAGS = 40
NOMINEES_PER_TAG = 400
SHORTLIST = 300


class Shortlists:
    def __init__(self, space: Space) -> None:
        self._space = space
        units = diags_array(1 / space.lengths) @ space.rows
        self._nominees = keep_largest(csr_array(units.T), NOMINEES_PER_TAG)
        # Zeros between calls. Clearing only what was used keeps a call's cost from growing.
        self._spread = np.zeros(space.rows.shape[1], np.float32)

    def cosines(
        self, tags: Ints, weights: Floats, *, also: Ints, least: int
    ) -> tuple[Ints, Floats]:
        """The shortlisted rows and `also`, in order, with their exact cosines to the vector."""
        space, spread = self._space, self._spread
        reached, reach = _totals(*gather(space.kernel, tags, weights)[1:])
        strongest = best(reach, NOMINATING_TAGS)
        nominated, votes = _totals(
            *gather(self._nominees, reached[strongest], reach[strongest])[1:]
        )
        rows = np.union1d(nominated[best(votes, SHORTLIST + least)], also)

        spread[reached] = reach
        length = max(float(spread[tags] @ weights), 1e-12) ** 0.5
        owners, columns, values = gather(space.rows, rows, 1 / (space.lengths[rows] * length))
        cosines = np.bincount(owners, values * spread[columns], len(rows))
        spread[reached] = 0
        return rows, cosines.astype(np.float32)


def _totals(keys: Ints, values: Floats) -> tuple[Ints, Floats]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, values, len(distinct)).astype(np.float32)
