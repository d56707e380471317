"""Conflicts that outrank likeness: the offers' own words say that the goods differ."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from matcher.core.listing import Features, Flags, Ints

VARIANT_CONFLICTS = (
    "capacity_conflict",
    "contents_conflict",
    "voltage_conflict",
    "volume_conflict",
    "edition_conflict",
    "size_conflict",
    "pack_conflict",
    "role_conflict",
    "accessory_conflict",
    "number_conflict",
    "siblings",
)
_DOUBTS = (
    "generation_conflict",
    "tier_conflict",
    "swap_conflict",
    "colour_conflict",
    "weight_conflict",
    "length_conflict",
    "power_conflict",
)
# Below even odds, so that no sensible threshold merges the pair, and near
# them, so that a curator is asked early.
VETOED_PROBABILITY = 0.4
# Prices this many times apart suggest an accessory or a multipack, whatever the titles say.
DOUBTFUL_PRICE_RATIO = 2.5


class Conflict(IntEnum):
    NONE = 0
    DOUBT = 1  # `merge_at=auto` leaves the pair to a curator
    VETO = 2  # the probability is capped
    SIBLINGS = 3  # likewise, and no policy merges the pair


def _any(features: Features, names: Iterable[str]) -> Flags:
    found = np.zeros(len(features["siblings"]), bool)
    for name in names:
        found |= features[name] > 0
    return found


def contradicted(features: Features) -> Flags:
    """Pairs that a shared barcode must not carry."""
    other_model = features["code_conflict"] > features["code_found"]
    return np.asarray(other_model | _any(features, (*VARIANT_CONFLICTS, "brand_conflict")))


def conflict_levels(features: Features, vetoes: Iterable[str]) -> Ints:
    doubted = contradicted(features) | _any(features, (*_DOUBTS, "barcode_conflict"))
    doubted |= features["price_gap"] > np.log(DOUBTFUL_PRICE_RATIO)
    levels = Conflict.SIBLINGS, Conflict.VETO, Conflict.DOUBT
    return np.select([features["siblings"] > 0, _any(features, vetoes), doubted], levels)
