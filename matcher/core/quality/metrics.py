"""Precision and recall, of groupings and of scored pairs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.graph import members_of


@dataclass(frozen=True)
class Tally:
    """Pairs that were claimed to be one product, that truly are, and both."""

    claimed: int
    true: int
    right: int

    @classmethod
    def of(cls, claimed: Flags, truth: Flags) -> "Tally":
        return cls(int(claimed.sum()), int(truth.sum()), int((claimed & truth).sum()))

    def metrics(self) -> dict[str, float | None]:
        """Claiming nothing is never wrong. Without true pairs there is no recall."""
        return {
            "precision": self.right / self.claimed if self.claimed else 1.0,
            "recall": self.right / self.true if self.true else None,
            "f1": 2 * self.right / (self.claimed + self.true) if self.true else None,
            "right": self.right,
            "wrong": self.claimed - self.right,
            "missed": self.true - self.right,
        }


def recall_at_precision(scores: Floats, truth: Flags, floor: float) -> float | None:
    """The most that any threshold finds. Equal scores are one step, and NaN is never claimed."""
    if not truth.any():
        return None
    scored = ~np.isnan(scores)
    _, step, sizes = np.unique(-scores[scored], return_inverse=True, return_counts=True)
    right = np.cumsum(np.bincount(step, weights=truth[scored]))
    return float(right[right / np.cumsum(sizes) >= floor].max(initial=0) / truth.sum())


@dataclass(frozen=True)
class TrueGroups:
    """Each offer's true product. Two offers of one `source` or one `given` group are no pair."""

    products: Ints
    sources: Ints
    given: Ints

    def tally(self, found: Ints) -> Tally:
        return Tally(
            self._pairs(found), self._pairs(self.products), self._pairs(found, self.products)
        )

    def wrong_pairs(self, found: Ints) -> Iterator[tuple[int, int]]:
        return self._split_pairs(together=found, apart=self.products)

    def missed_pairs(self, found: Ints) -> Iterator[tuple[int, int]]:
        return self._split_pairs(together=self.products, apart=found)

    def _pairs(self, *groups: Ints) -> int:
        return (
            _pairs_sharing(*groups)
            - _pairs_sharing(*groups, self.sources)
            - _pairs_sharing(*groups, self.given)
            + _pairs_sharing(*groups, self.sources, self.given)
        )

    def _split_pairs(self, *, together: Ints, apart: Ints) -> Iterator[tuple[int, int]]:
        sources, given = self.sources.tolist(), self.given.tolist()
        for members in members_of(together).values():
            parts = defaultdict(list)
            for offer in members:
                parts[apart[offer]].append(offer)
            for one, other in combinations(parts.values(), 2):
                for a, b in product(one, other):
                    if sources[a] != sources[b] and given[a] != given[b]:
                        yield a, b


def largest_group(groups: Ints) -> int:
    return int(np.unique(groups, return_counts=True)[1].max())


def _pairs_sharing(*columns: Ints) -> int:
    sizes = np.unique(np.column_stack(columns), axis=0, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())
