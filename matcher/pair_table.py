"""Compared pairs as arrays: a few numbers each, sorted by key."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.bulk import BATCH_SIZE, batches
from matcher.core.graph import pair_keys, split_keys
from matcher.core.listing import Flags, Ints
from matcher.models import Pair

OUTPUTS = ("text", "photo", "photo_cosine", "inliers", "joint")
SCORES = (*OUTPUTS, "evidence", "correction", "rivalry", "conflict", "probability")
_ROW = np.dtype(
    [("id", np.int64), *((name, np.int8 if name == "conflict" else np.float32) for name in SCORES)]
)
_STORED = np.dtype([("left", np.int64), ("right", np.int64), *_ROW.descr])


@dataclass
class PairTable:
    """A row's id is 0 until it is stored, and a score is NaN until it is computed.

    The networks' outputs are made together, so `text` tells whether a row has them.
    """

    keys: Ints
    rows: NDArray[Any]

    @classmethod
    def of(cls, stored: Iterable[tuple[Any, ...]]) -> "PairTable":
        found = np.fromiter(stored, _STORED)
        keys, first = np.unique(pair_keys(found["left"], found["right"]), return_index=True)
        return cls(keys, found[["id", *SCORES]][first].astype(_ROW))

    @classmethod
    def everything(cls) -> "PairTable":
        return cls.of(Pair.objects.values_list("left", "right", "id", *SCORES).iterator(BATCH_SIZE))

    @classmethod
    def touching(cls, offer_ids: Ints) -> "PairTable":
        columns = Pair.objects.values_list("left", "right", "id", *SCORES)
        return cls.of(
            row
            for batch in batches(offer_ids.tolist())
            for row in columns.filter(left__in=batch).union(
                columns.filter(right__in=batch).exclude(left__in=batch), all=True
            )
        )

    @classmethod
    def around(cls, offer_ids: Ints) -> "PairTable":
        """The offers' pairs, their candidates' pairs, and those that make their context."""
        table, seen = cls.of([]), offer_ids[:0]
        for _ in range(3):
            table.merge(cls.touching(offer_ids))
            seen = np.union1d(seen, offer_ids)
            offer_ids = np.setdiff1d(table.offers(), seen)
        return table

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, wanted: Flags | Ints) -> "PairTable":
        return PairTable(self.keys[wanted], self.rows[wanted])

    def offers(self) -> Ints:
        return np.union1d(*split_keys(self.keys))

    def touches(self, offer_ids: Ints) -> Flags:
        left, right = split_keys(self.keys)
        return np.isin(left, offer_ids) | np.isin(right, offer_ids)

    def merge(self, other: "PairTable") -> None:
        """Take in the other's rows, except for pairs that are here already."""
        self.keys, first = np.unique(np.r_[self.keys, other.keys], return_index=True)
        self.rows = np.concatenate([self.rows, other.rows])[first]

    def add(self, keys: Ints) -> None:
        blank = np.array((0, *(0 if name == "conflict" else np.nan for name in SCORES)), _ROW)
        self.merge(PairTable(keys, np.full(len(keys), blank)))
