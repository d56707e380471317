"""Compared pairs as arrays, a few numbers each and sorted by key, and how they are stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max, Q
from numpy.typing import NDArray

from common.arrays import Flags, Ints
from common.bulk import batches, refresh_statistics
from common.bulk_numbers import put_numbers, read_numbers
from common.progress import Progress
from jobs.locks import lock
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
ROWS_AT_ONCE = 20_000
# Two runs that write the same pairs in different orders would deadlock.
LOCK = "matcher.pairs"
_KEY = ("left_id", "right_id")
_WRITTEN = np.dtype(
    [(name, int if name in (*_KEY, *CODES) else float) for name in (*_KEY, *SCORES)]
)


@dataclass
class PairTable:
    """A row's id is 0 until it is stored, and a score is NaN until it is computed."""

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

    def forget_outputs(self, rows: Flags | slice = slice(None)) -> None:
        """Those of the networks."""
        for name in OUTPUTS:
            self.rows[name][rows] = np.nan

    def merge(self, other: "PairTable") -> None:
        """Take in the other's rows, except for pairs that are here already."""
        self.keys, first = np.unique(np.r_[self.keys, other.keys], return_index=True)
        self.rows = np.concatenate([self.rows, other.rows])[first]

    def add(self, keys: Ints) -> None:
        blank = np.array((0, *(0 if name in CODES else np.nan for name in SCORES)), _ROW)
        self.merge(PairTable(keys, np.full(len(keys), blank)))


def store_pairs(before: PairTable, after: PairTable, progress: Progress) -> None:
    """Write the difference between two tables, in short transactions."""
    gone = before.rows["id"][~np.isin(before.keys, after.keys, assume_unique=True)]
    for batch in batches(gone.tolist(), ROWS_AT_ONCE):
        with transaction.atomic():
            lock(LOCK)
            Pair.objects.filter(pk__among=batch).delete()

    stored = np.flatnonzero(after.rows["id"])
    at, changed = np.searchsorted(before.keys, after.keys[stored]), after.rows["id"] == 0
    for name in SCORES:
        new, old = after.rows[name][stored], before.rows[name][at]
        changed[stored] |= ~np.isclose(new, old, 0, 0, equal_nan=True)
    rows = np.flatnonzero(changed)
    progress.stage("Storing scores", len(rows))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = after.select(rows[start : start + ROWS_AT_ONCE])
        columns = [*split_keys(some.keys), *(some.rows[name] for name in SCORES)]
        with transaction.atomic():
            lock(LOCK)
            put_numbers(Pair, np.rec.fromarrays(columns, _WRITTEN), unique=_KEY)
        progress.advance(len(some))
    if len(rows) > ROWS_AT_ONCE:
        refresh_statistics(Pair)
