"""Which words tell products apart, and which are sales talk, learned from how offers of
one product differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from encoders.core.bags import Bags
from matcher.core.graph import no_pairs, positions
from matcher.core.listing import Floats, Ints, Listing
from matcher.core.reading import read

# A word is judged only once several products use it, so that no
# pair's score rests on that pair alone.
FEWEST_PRODUCTS = 3
PRIOR_PRODUCTS = 3
STRONGEST = 2.5


@dataclass(frozen=True)
class Telling:
    """Per hashed word, how much more rarely than the average word a matching offer
    leaves it out (a log ratio).
    """

    buckets: Ints = field(default_factory=no_pairs)
    values: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def learn(cls, listings: Sequence[Listing], groups: Ints) -> "Telling":
        bags = Bags(read(listing).parts for listing in listings)
        membership = sparse.csr_matrix((np.ones(len(groups)), (groups, np.arange(len(groups)))))
        uses = (membership @ bags.matrix).tocoo()
        sizes = np.bincount(groups)[uses.row]
        grouped = sizes > 1
        if not grouped.any():
            return cls()
        words, users, sizes = uses.col[grouped], uses.data[grouped], sizes[grouped]
        columns = bags.matrix.shape[1]
        seen = np.bincount(words, users / sizes, columns)
        dropped = np.bincount(words, users / sizes * (sizes - users) / (sizes - 1), columns)
        usual = (dropped.sum() + 1) / (seen.sum() + 2)
        values = -np.log((dropped + PRIOR_PRODUCTS * usual) / (seen + PRIOR_PRODUCTS) / usual)
        judged = np.flatnonzero(np.bincount(words, minlength=columns) >= FEWEST_PRODUCTS)
        buckets, first = np.unique(bags.buckets()[judged], return_index=True)
        return cls(buckets, values[judged][first].clip(-STRONGEST, STRONGEST))

    def weights(self, bags: Bags) -> Floats:
        return np.r_[self.values, 0][positions(self.buckets, bags.buckets())].astype(np.float32)
