"""Conflicts that outrank likeness: the offers' own words say that the products differ."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from common.arrays import Flags, Ints
from matcher.core.offer import Features

VETOES = (
    "capacity_conflict",
    "contents_conflict",
    "voltage_conflict",
    "volume_conflict",
    "edition_conflict",
    "size_conflict",
    "pack_conflict",
    "role_conflict",
    "number_conflict",
    "sign_conflict",
    "named_conflict",
    "siblings",
)
# Words or columns on one side only. An identifier or a code can prove a pair in spite of these.
UNEXPLAINED = ("reworded_conflict", "longer_conflict", "unstated_conflict")
DOUBTS = (
    "swap_conflict",
    "added_conflict",
    "variant_conflict",
    "order_conflict",
    "column_conflict",
    "description_conflict",
    "key_conflict",
    "brand_conflict",
    "colour_conflict",
    "weight_conflict",
    "length_conflict",
    "power_conflict",
    "price_conflict",
    "total_conflict",
    "amount_conflict",
    "department_conflict",
    *UNEXPLAINED,
)
# An admin or the seller said so, and no statistic overrules them.
STATED = ("named_conflict", "siblings")
# Below even odds, so that no sensible threshold merges the pair, and near
# them, so that a curator is asked early.
VETOED_PROBABILITY = 0.4


class Conflict(IntEnum):
    NONE = 0
    DOUBT = 1  # `merge_at=auto` leaves the pair to a curator
    VETO = 2  # the probability is capped
    SIBLINGS = 3  # likewise, and no policy merges the pair


def has_any(features: Features, names: Iterable[str]) -> Flags:
    found = np.zeros(len(features["siblings"]), bool)
    for name in names:
        found |= features[name] > 0
    return found


def conflict_levels(features: Features, overruled: Iterable[str] = ()) -> Ints:
    """`overruled` are the kinds of conflict that this catalog has shown to mean little."""
    vetoes, doubts = (set(kinds).difference(overruled) for kinds in (VETOES, DOUBTS))
    # Where sellers relist a model in free words, those words are too loose to veto by.
    vetoed = has_any(features, vetoes) & (features["relisted_model"] < 0.5)
    vetoed |= features["named_conflict"] > 0
    levels = Conflict.SIBLINGS, Conflict.VETO, Conflict.DOUBT
    return np.select([features["siblings"] > 0, vetoed, has_any(features, vetoes | doubts)], levels)
