"""Counts by product, so that a popular one does not decide what a word means."""

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.text.terms import sums_by

# A word is judged only once several products use it, so that no pair's score rests on itself.
FEWEST_PRODUCTS = 3
MOST_PAIRS = 100_000


def sample(chosen: Flags) -> Ints:
    """The positions of the chosen pairs, or of an even share of them."""
    rows = np.flatnonzero(chosen)
    return rows[:: 1 + len(rows) // MOST_PAIRS]


def count_products(things: Ints, products: Ints, count: int) -> Ints:
    """In how many products each of `count` things is met."""
    return np.bincount(np.unique(things << 32 | products) >> 32, minlength=count)


def sum_over_products(things: Ints, products: Ints, values: Floats | Flags, count: int) -> Floats:
    """For each thing, the sum of its mean value in each product."""
    keys, key_of = np.unique(things << 32 | products, return_inverse=True)
    means = np.bincount(key_of, values, len(keys)) / np.bincount(key_of, minlength=len(keys))
    return sums_by(keys >> 32, means, count)
