"""Compared pairs as arrays: a few numbers each, sorted by key."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Max, Q
from numpy.typing import NDArray

from common.arrays import Flags, Ints
from common.bulk import batches
from common.bulk_numbers import read_numbers
from matcher.core.graph import distinct, no_pairs, pair_keys, split_keys
from matcher.models import Pair

OUTPUTS = ("text", "photo", "photo_cosine", "inliers", "joint")
SCORES = (*OUTPUTS, "evidence", "correction", "rivalry", "conflict", "findings", "probability")
CODES = ("conflict", "findings")  # the scores that are whole numbers
_ROW = np.dtype(
    [("id", np.int64), *((name, np.int16 if name in CODES else np.float32) for name in SCORES)]
)
_STORED = np.dtype([("left", np.int64), ("right", np.int64), *_ROW.descr])
OFFERS_AT_ONCE = 20_000
# Log odds. A pair with less evidence takes nothing from its rivals.
NEGLIGIBLE = -5


@dataclass
class PairTable:
    """A row's id is 0 until it is stored, and a score is NaN until it is computed.

    The networks' outputs are made together, so `text` tells whether a row has them.
    """

    keys: Ints
    rows: NDArray[Any]

    @classmethod
    def empty(cls) -> "PairTable":
        return cls(no_pairs(), np.empty(0, _ROW))

    @classmethod
    def everything(cls, wanted: Q | None = None) -> "PairTable":
        last = Pair.objects.aggregate(last=Max("left"))["last"] or 0
        return cls._read(
            Q(left__gt=start, left__lte=start + OFFERS_AT_ONCE) & (wanted or Q())
            for start in range(0, last, OFFERS_AT_ONCE)
        )

    @classmethod
    def touching(cls, offer_ids: Ints) -> "PairTable":
        return cls._read(
            Q(left__among=batch) | Q(right__among=batch)
            for batch in batches(offer_ids.tolist(), OFFERS_AT_ONCE)
        )

    @classmethod
    def around(cls, offer_ids: Ints) -> "PairTable":
        """The offers' pairs, their candidates' pairs, and those that make their context."""
        table = cls.touching(offer_ids)
        candidates, likely = np.setdiff1d(table.offers(), offer_ids), table._in_earnest(offer_ids)
        table.merge(cls.touching(candidates))
        rivals = table._in_earnest(likely)
        table.merge(cls.touching(np.setdiff1d(rivals, np.r_[offer_ids, candidates])))
        return table

    def _in_earnest(self, offer_ids: Ints) -> Ints:
        """These offers' candidates that have a chance."""
        return self.select(self.touches(offer_ids) & (self.rows["evidence"] > NEGLIGIBLE)).offers()

    @classmethod
    def _read(cls, conditions: Iterable[Q]) -> "PairTable":
        columns = Pair.objects.values_list("left", "right", "id", *SCORES)
        keys, rows = [no_pairs()], [np.empty(0, _ROW)]
        for condition in conditions:
            found = read_numbers(columns.filter(condition), _STORED)
            keys.append(pair_keys(found["left"], found["right"]))
            rows.append(found[["id", *SCORES]].astype(_ROW))
        ordered, first = np.unique(np.concatenate(keys), return_index=True)
        return cls(ordered, np.concatenate(rows)[first])

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, wanted: Flags | Ints) -> "PairTable":
        return PairTable(self.keys[wanted], self.rows[wanted])

    def offers(self) -> Ints:
        return distinct(np.concatenate(split_keys(self.keys)))

    def touches(self, offer_ids: Ints) -> Flags:
        left, right = split_keys(self.keys)
        return np.isin(left, offer_ids) | np.isin(right, offer_ids)

    def merge(self, other: "PairTable") -> None:
        """Take in the other's rows, except for pairs that are here already."""
        self.keys, first = np.unique(np.r_[self.keys, other.keys], return_index=True)
        self.rows = np.concatenate([self.rows, other.rows])[first]

    def add(self, keys: Ints) -> None:
        blank = np.array((0, *(0 if name in CODES else np.nan for name in SCORES)), _ROW)
        self.merge(PairTable(keys, np.full(len(keys), blank)))
