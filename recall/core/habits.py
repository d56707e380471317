"""What all shoppers' histories say of tags, and of the products that nobody has met yet."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import lsqr

from common.arrays import Arrays, Floats
from recall.core.histories import Histories
from recall.core.space import Space
from recall.core.sparse import Ints

# Added to both the seen and the expected count, so that a few coincidences say little.
SMOOTHING = 3
# Each is a guess, and so counts to a power below 1: how shoppers keep to a tag, how many shoppers
# a product's tags promise, and how much is said of it.
LOYALTY_POWER, PROMISE_POWER, LENGTH_POWER = 0.3, 0.35, 0.3
DAMPING = 1.4
STEPS = 30


@dataclass(frozen=True)
class Habits:
    # For each tag: above 1 if shoppers who met it meet it again more than by chance.
    loyalty: Floats
    # For each product without shoppers, up to 1: how well such products do.
    promise: Floats

    @classmethod
    def learn(cls, products: Space, sequels: csr_array, histories: Histories) -> "Habits":
        if not sequels.nnz:
            return cls(np.empty(0, np.float32), np.empty(0, np.float32))
        shoppers = np.bincount(histories.products, minlength=len(products.lengths))
        loyalty, promise = _loyalty(products.rows, sequels), _promise(products, shoppers)
        return cls(loyalty.astype(np.float32), promise.astype(np.float32))

    def padded(self, products: int, tags: int) -> "Habits":
        """What came later is taken to be usual."""
        usual = np.median(self.promise) if len(self.promise) else 1
        return Habits(
            np.pad(self.loyalty, (0, tags - len(self.loyalty)), constant_values=1),
            np.pad(self.promise, (0, products - len(self.promise)), constant_values=usual),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Habits":
        return cls(*(arrays.get(name, np.empty(0, np.float32)) for name in ("loyalty", "promise")))


def _loyalty(rows: csr_array, sequels: csr_array) -> Floats:
    has, near = csr_array((rows > 0).astype(np.float32)), csr_array(sequels + sequels.T)
    seen = np.zeros(rows.shape[1])
    for start in range(0, rows.shape[0], 2000):
        block = slice(start, start + 2000)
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
