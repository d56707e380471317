"""What all shoppers' histories say of tags, and of the products that nobody has met yet."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import lsqr

from common.arrays import Arrays, Floats
from recall.core.graph.shortlists import Shortlists
from recall.core.graph.space import Space
from recall.core.scoring.histories import Histories
from recall.core.sparse import Ints, best, matrix, pack_matrix, resized, unpack_matrix

# Added to both the seen and the expected count, so that a few coincidences say little.
SMOOTHING = 3
# Each is a guess, and so counts to a power below 1: how shoppers keep to a tag, how many shoppers
# a product's tags promise, and how much is said of it.
LOYALTY_POWER, PROMISE_POWER, LENGTH_POWER = 0.3, 0.35, 0.3
DAMPING = 1.4
STEPS = 30
LOOKALIKES = 10
# Only the newest get them, which bounds a build's time.
MOST_NEW = 10_000
ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Habits:
    # For each tag: above 1 if shoppers who met it meet it again more than by chance.
    loyalty: Floats
    # For each product without shoppers, up to 1: how well such products do.
    promise: Floats
    # For each such product, those with shoppers that are most like it, by shares.
    lookalikes: csr_array
    # How many have met each product.
    shoppers: Ints

    @classmethod
    def learn(cls, products: Space, sequels: csr_array, histories: Histories) -> "Habits":
        if not sequels.nnz:
            return NO_HABITS
        shoppers = np.bincount(histories.products, minlength=len(products.lengths))
        loyalty, promise = _loyalty(products.rows, sequels), _promise(products, shoppers)
        return cls(
            loyalty.astype(np.float32),
            promise.astype(np.float32),
            _lookalikes(products, shoppers),
            shoppers,
        )

    def padded(self, products: int, tags: int) -> "Habits":
        """What came later is taken to be usual."""
        usual = np.median(self.promise) if len(self.promise) else 1
        return Habits(
            np.pad(self.loyalty, (0, tags - len(self.loyalty)), constant_values=1),
            np.pad(self.promise, (0, products - len(self.promise)), constant_values=usual),
            resized(self.lookalikes, products, products),
            np.pad(self.shoppers, (0, products - len(self.shoppers))),
        )

    def to_arrays(self) -> Arrays:
        own = {"loyalty": self.loyalty, "promise": self.promise, "met_by": self.shoppers}
        return own | pack_matrix("lookalikes", self.lookalikes)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Habits":
        if "met_by" not in arrays:
            return NO_HABITS
        return cls(
            arrays["loyalty"],
            arrays["promise"],
            unpack_matrix("lookalikes", arrays),
            arrays["met_by"],
        )


NO_HABITS = Habits(
    np.empty(0, np.float32), np.empty(0, np.float32), matrix([], [], [], (0, 0)), np.empty(0, int)
)


def _loyalty(rows: csr_array, sequels: csr_array) -> Floats:
    has, near = csr_array((rows > 0).astype(np.float32)), csr_array(sequels + sequels.T)
    seen = np.zeros(rows.shape[1])
    for start in range(0, rows.shape[0], ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        seen += ((near[block] @ has) * has[block]).sum(axis=0)
    expected = (has.T @ near.sum(axis=1)) ** 2 / near.sum()
    return np.asarray(((seen + SMOOTHING) / (expected + SMOOTHING)) ** LOYALTY_POWER)


def _promise(products: Space, shoppers: Ints) -> Floats:
    """By a ridge regression from a product's tags to the logarithm of its shoppers."""
    lengths = np.where(np.isfinite(products.lengths), products.lengths, 1)
    sizes, met = np.log(lengths), np.flatnonzero(shoppers)
    units = diags_array(1 / lengths) @ products.rows
    inputs = csr_array(hstack([units, (sizes - sizes[met].mean())[:, None]]))
    wanted = np.log(shoppers[met])
    fitted = lsqr(inputs[met], wanted - wanted.mean(), damp=DAMPING, iter_lim=STEPS)[0]
    logs = PROMISE_POWER * (inputs @ fitted) + LENGTH_POWER * sizes
    return np.asarray(np.exp(logs - logs.max()))


def _lookalikes(products: Space, shoppers: Ints) -> csr_array:
    met, new = np.flatnonzero(shoppers), np.flatnonzero(shoppers == 0)[-MOST_NEW:]
    shortlists = Shortlists(Space(products.rows[met], products.kernel, products.lengths[met]))
    entries: list[tuple[float, int, int]] = []
    for start in range(0, len(new), ROWS_AT_ONCE):
        block = new[start : start + ROWS_AT_ONCE]
        found = shortlists.cosines(products.rows[block], also=[()] * len(block), least=0)
        for row, (others, cosines) in zip(block.tolist(), found, strict=True):
            shares = cosines[nearest := best(cosines, LOOKALIKES)] ** 2
            entries += zip(shares / shares.sum(), repeat(row), met[others[nearest]])
    values, rows, columns = np.array(entries).reshape(-1, 3).T
    return matrix(values, rows, columns, (len(shoppers),) * 2)
