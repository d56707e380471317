"""Categories that hold the same goods. That is a fault of the tree, and of no one offer."""

from typing import NamedTuple

import numpy as np

from anomalies.core.floods import separation
from common.arrays import Floats, Ints

# A category overlaps another department when this share of its offers, and this many, fit there.
SHARE, FEWEST = 0.2, 4
# Unless they are strangers to its other offers, as a flood's are.
STRANGERS = 0.15


class Overlap(NamedTuple):
    category: int
    other: int
    # How many of the category's offers fit the other better, and of how many.
    offers: int
    of: int


def find_twins(rivals: Ints, classes: Ints, count: int) -> Ints:
    """Per class, the rival of more than half of its members, or -1. No rival is -1."""
    (voters, chosen), votes = np.unique([classes, rivals], axis=1, return_counts=True)
    won = 2 * votes > np.bincount(classes, minlength=count)[voters]
    twins = np.full(count, -1)
    twins[voters[won]] = chosen[won]
    return twins


def find_twin_departments(rivals: Ints, classes: Ints, departments: Ints, kernel: Floats) -> Ints:
    """Per class, another department that has a place for much of it, or -1."""
    away = np.where(rivals < 0, -1, departments[rivals])
    (voters, chosen), votes = np.unique([classes, away], axis=1, return_counts=True)
    enough = votes >= np.maximum(FEWEST, SHARE * np.bincount(classes)[voters])
    found = np.flatnonzero(enough & (chosen >= 0) & (chosen != departments[voters]))
    twins = np.full(len(departments), -1)
    for at in found[np.argsort(votes[found], kind="stable")]:
        rows = np.flatnonzero(classes == voters[at])
        drawn = away[rows] == chosen[at]
        if 2 * drawn.sum() > len(rows) or separation(drawn, kernel[np.ix_(rows, rows)]) > STRANGERS:
            twins[voters[at]] = chosen[at]
    return twins


def list_overlaps(excused: Ints, classes: Ints, categories: Ints) -> list[Overlap]:
    """From each offer's rival where the two overlap, or -1. The largest first."""
    (own, other), counts = np.unique([classes, excused], axis=1, return_counts=True)
    rows = np.c_[categories[own], categories[other], counts, np.bincount(classes)[own]]
    rows = rows[(other >= 0) & (counts >= FEWEST)]
    found: dict[frozenset[int], Overlap] = {}
    for row in rows[np.argsort(-rows[:, 2], kind="stable")].tolist():
        found.setdefault(frozenset(row[:2]), Overlap(*row))
    return [*found.values()]
