"""Whether a price is off by a factor, for its product or for its category."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anomalies.core.offer import PlainOffer
from common.arrays import Arrays, Floats

FEWEST_IN_PRODUCT, FEWEST_IN_CATEGORY = 2, 8
# The factors from which a price is more likely a slip than a bargain. A category spans far more.
PRODUCT_FACTOR, CATEGORY_FACTOR = 4, 7
SPREADS = 4
# Dear and cheap things are filed together, so a category can only just raise a flag.
MOST_BY_CATEGORY = 1.18


@dataclass(frozen=True)
class UsualPrices:
    """By category and currency: the median log price, and the typical distance from it."""

    table: dict[tuple[int, str], tuple[float, float]]

    @classmethod
    def fit(cls, offers: Sequence[PlainOffer]) -> "UsualPrices":
        logs = defaultdict(list)
        for each in offers:
            if each.price:
                logs[each.category, each.currency].append(math.log(each.price))
        table = {}
        for key, values in logs.items():
            if len(values) >= FEWEST_IN_CATEGORY:
                centre = statistics.median(values)
                spread = 1.48 * statistics.median(abs(value - centre) for value in values)
                table[key] = centre, spread
        return cls(table)

    def gaps(self, offers: Sequence[PlainOffer]) -> tuple[Floats, Floats]:
        """Each log price less its category's, and that category's spread; NaN where unknown."""
        usual = [
            self.table.get((each.category, each.currency), (np.nan, np.nan)) for each in offers
        ]
        centres, spreads = np.array(usual).reshape(-1, 2).T
        return np.log([each.price or np.nan for each in offers]) - centres, spreads

    def judge(
        self, offers: Sequence[PlainOffer], *, in_product: Floats, expected: Floats
    ) -> tuple[Floats, Floats]:
        """The evidence against each price, and its gap to its product's or else its category's."""
        gaps, spreads = self.gaps(offers)
        evidence = price_evidence(
            in_product=in_product, in_category=gaps, spreads=spreads, expected=expected
        )
        return evidence, np.where(np.isnan(in_product), gaps, in_product)

    def to_arrays(self) -> Arrays:
        return {
            "categories": np.array([category for category, _ in self.table], np.int64),
            "currencies": np.array([currency for _, currency in self.table], str),
            "figures": np.array(list(self.table.values()), float),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "UsualPrices":
        keys = zip(arrays["categories"].tolist(), arrays["currencies"].tolist(), strict=True)
        return cls(dict(zip(keys, map(tuple, arrays["figures"].tolist()), strict=True)))


def product_gap(price: float | None, peers: Sequence[float]) -> float:
    """The log price less that of the product's other offers; NaN with too few of them."""
    if not price or len(peers) < FEWEST_IN_PRODUCT:
        return math.nan
    return math.log(price / statistics.median(peers))


def price_evidence(
    *, in_product: Floats, in_category: Floats, spreads: Floats, expected: Floats
) -> Floats:
    """1 where a price is just off by a suspicious factor.

    `expected` is the gap that its title suggests.
    """
    wide = np.abs(in_category) / np.maximum(SPREADS * spreads, math.log(CATEGORY_FACTOR))
    # A luxury watch is far from the other watches, but not from those with titles like its own.
    unexplained = np.abs(in_category - expected) / math.log(CATEGORY_FACTOR)
    by_product = np.abs(in_product) / math.log(PRODUCT_FACTOR)
    by_category = np.minimum(wide, unexplained).clip(max=MOST_BY_CATEGORY)
    return np.nan_to_num(np.where(np.isnan(in_product), by_category, by_product)).clip(max=2)
