"""Writes the difference between two tables of pairs, in short transactions."""

import numpy as np
from django.db import transaction

from common.bulk import batches, refresh_statistics
from common.bulk_numbers import put_numbers
from common.progress import Progress
from jobs.locks import lock
from matcher.core.graph import split_keys
from matcher.models import Pair
from matcher.store.pair_table import CODES, SCORES, PairTable

ROWS_AT_ONCE = 20_000
# Two runs that write the same pairs in different orders would deadlock.
LOCK = "matcher.pairs"
_KEY = ("left_id", "right_id")
_WRITTEN = np.dtype(
    [(name, int if name in (*_KEY, *CODES) else float) for name in (*_KEY, *SCORES)]
)


def store_pairs(before: PairTable, after: PairTable, progress: Progress) -> None:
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
