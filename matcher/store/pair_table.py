"""Compared pairs as arrays, a few numbers each and sorted by key, and how they are stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max, Q
from numpy.typing import NDArray

from catalog.products.choices import announce
from common.arrays import Flags, Ints, positions
from common.bulk import batches
from common.bulk_numbers import put_numbers, read_numbers
from common.progress import Progress
from jobs.locks import lock
from matcher.core.automation.findings import Finding
from matcher.core.graph import distinct, no_pairs, pair_keys, split_keys
from matcher.models import Pair

OUTPUTS = ("text", "photo", "photo_cosine", "inliers", "joint")
SCORES = (*OUTPUTS, "evidence", "correction", "rivalry", "conflict", "findings", "probability")
CODES = ("conflict", "findings")  # the scores that are whole numbers
ROW = np.dtype(
    [("id", np.int64), *((name, np.int16 if name in CODES else np.float32) for name in SCORES)]
)
_STORED = np.dtype([("left", np.int64), ("right", np.int64), *ROW.descr])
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
        return cls(no_pairs(), np.empty(0, ROW))

    @classmethod
    def blank(cls, keys: Ints) -> "PairTable":
        row = np.array((0, *(0 if name in CODES else np.nan for name in SCORES)), ROW)
        return cls(keys, np.full(len(keys), row))

    @classmethod
    def matching(cls, wanted: Q) -> "PairTable":
        last = Pair.objects.aggregate(last=Max("left"))["last"] or 0
        return cls._read(
            Q(left__gt=start, left__lte=start + OFFERS_AT_ONCE) & wanted
            for start in range(0, last, OFFERS_AT_ONCE)
        )

    @classmethod
    def within(cls, span: range) -> "PairTable":
        """The pairs whose left offer is in the span."""
        return cls._read([Q(left__gte=span.start, left__lt=span.stop)])

    @classmethod
    def touching(cls, offer_ids: Ints) -> "PairTable":
        return cls._read(
            Q(left__among=batch) | Q(right__among=batch)
            for batch in batches(offer_ids.tolist(), OFFERS_AT_ONCE)
        )

    @classmethod
    def among(cls, offer_ids: Ints) -> "PairTable":
        """The pairs of two of these offers."""
        table = cls._read(Q(left__among=ids) for ids in batches(offer_ids.tolist(), OFFERS_AT_ONCE))
        return table.select(table.lies_within(offer_ids))

    @classmethod
    def _read(cls, conditions: Iterable[Q]) -> "PairTable":
        columns = Pair.objects.values_list("left", "right", "id", *SCORES)
        keys, rows = [no_pairs()], [np.empty(0, ROW)]
        for condition in conditions:
            found = read_numbers(columns.filter(condition), _STORED)
            keys.append(pair_keys(found["left"], found["right"]))
            rows.append(found[["id", *SCORES]].astype(ROW))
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

    def lies_within(self, offer_ids: Ints) -> Flags:
        left, right = split_keys(self.keys)
        return np.isin(left, offer_ids) & np.isin(right, offer_ids)

    def set(self, rows: Ints | slice, scores: Mapping[str, NDArray[Any]]) -> None:
        for name, values in scores.items():
            self.rows[name][rows] = values

    def forget_outputs(self, rows: Flags | slice = slice(None)) -> None:
        """Those of the networks."""
        for name in OUTPUTS:
            self.rows[name][rows] = np.nan

    def merge(self, other: "PairTable") -> None:
        """Take in the other's rows, except for pairs that are here already."""
        self.keys, first = np.unique(np.r_[self.keys, other.keys], return_index=True)
        self.rows = np.concatenate([self.rows, other.rows])[first]

    def add(self, keys: Ints) -> None:
        self.merge(PairTable.blank(keys))


def store_pairs(before: PairTable, after: PairTable, progress: Progress) -> None:
    """Write the difference between two tables, in short transactions."""
    gone = before.rows["id"][~np.isin(before.keys, after.keys, assume_unique=True)]
    for batch in batches(gone.tolist(), ROWS_AT_ONCE):
        with transaction.atomic():
            lock(LOCK)
            Pair.objects.filter(pk__among=batch).delete()

    at = positions(before.keys, after.keys)
    stored, changed = np.flatnonzero(at >= 0), at < 0
    for name in SCORES:
        new, old = after.rows[name][stored], before.rows[name][at[stored]]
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
    were, are = (
        each.keys[Finding.LIKE_VARIANTS.among(each.rows["findings"])] for each in (before, after)
    )
    announce(np.concatenate(split_keys(np.setxor1d(were, are, True))).tolist())
