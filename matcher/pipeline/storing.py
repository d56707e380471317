"""Writes the difference between two tables of pairs, in short transactions."""

import numpy as np
from django.db import transaction

from catalog.bulk import batches, insert_rows, update_rows
from jobs.progress import Progress
from matcher.core.graph import split_keys
from matcher.models import Pair
from matcher.pair_table import SCORES, PairTable

ROWS_AT_ONCE = 20_000


def store_pairs(before: PairTable, after: PairTable, progress: Progress) -> None:
    for batch in batches(np.setdiff1d(before.rows["id"], after.rows["id"]).tolist()):
        Pair.objects.filter(pk__in=batch).delete()

    stored = after.rows["id"] > 0
    changed = ~stored
    new, old = after.rows[stored], before.rows[np.searchsorted(before.keys, after.keys[stored])]
    changed[stored] = ~np.all(
        [np.isclose(new[name], old[name], 0, 0, equal_nan=True) for name in SCORES], axis=0
    )
    progress.stage("Storing scores", int(changed.sum()))
    for batch in batches(np.flatnonzero(changed).tolist(), ROWS_AT_ONCE):
        rows = after.select(np.array(batch))
        offers = (side.tolist() for side in split_keys(rows.keys))
        values = list(
            zip(
                rows.rows["id"].tolist(),
                *offers,
                *(_column(rows, name) for name in SCORES),
                strict=True,
            )
        )
        with transaction.atomic():
            update_rows(Pair, SCORES, ((row[0], *row[3:]) for row in values if row[0]))
            insert_rows(
                Pair, ["left_id", "right_id", *SCORES], (row[1:] for row in values if not row[0])
            )
        progress.advance(len(batch))


def _column(table: PairTable, name: str) -> list[float | None]:
    values = table.rows[name]
    return list(np.where(np.isnan(values), None, values.astype(object)))  # type: ignore[call-overload]
