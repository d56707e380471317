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
    changed[stored] = (
        after.rows[stored] != before.rows[np.searchsorted(before.keys, after.keys[stored])]
    )
    progress.stage("Storing scores", int(changed.sum()))
    for batch in batches(np.flatnonzero(changed).tolist(), ROWS_AT_ONCE):
        new, old = after.select(np.array(batch)[~stored[batch]]), after.rows[batch][stored[batch]]
        offers = zip(*(side.tolist() for side in split_keys(new.keys)), strict=True)
        with transaction.atomic():
            update_rows(Pair, SCORES, old.tolist())
            insert_rows(
                Pair,
                ["left_id", "right_id", *SCORES],
                ((*pair, *row[1:]) for pair, row in zip(offers, new.rows.tolist(), strict=True)),
            )
        progress.advance(len(batch))
