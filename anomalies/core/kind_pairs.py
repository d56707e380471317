"""The photos, and the pairs of them, from which the network learns what one kind of thing is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from common.arrays import Ints
from engines.encoders.core.bags import ranks_within

# With many kinds, a few photos of some teach more than one photo of each.
PHOTOS_PER_KIND = 4
# Of its own kind, and of another.
PARTNERS = 1
HELD_OUT_EVERY = 4


@dataclass(frozen=True)
class KindPairs:
    left: Ints
    right: Ints
    same: NDArray[np.bool_]
    validation: NDArray[np.bool_]


def choose_kind_photos(
    photos: ArrayLike, kinds: ArrayLike, *, most: int, first: ArrayLike = ()
) -> tuple[NDArray[Any], Ints]:
    """An even draw from the largest kinds; nothing if there is too little to learn from.

    A negative kind is unknown. A photo shown under several kinds teaches nothing, and is left out.
    The photos that come `first`, and their kinds, are drawn before the others.
    """
    all_kinds = np.asarray(kinds, np.int64)
    known = all_kinds >= 0
    ids, numbers = np.unique(np.asarray(photos)[known], return_inverse=True)
    shown = np.unique(np.c_[numbers, all_kinds[known]], axis=0)
    shown = shown[np.bincount(shown[:, 0])[shown[:, 0]] == 1]
    number, kind = np.random.default_rng(0).permutation(shown).T
    is_first = np.isin(ids[number], first)
    order = np.argsort(~is_first, kind="stable")
    number, kind = number[order], kind[order]
    names, kind_of, sizes = np.unique(kind, return_inverse=True, return_counts=True)
    preferred = np.bincount(kind_of, is_first[order], len(names)) * (sizes > 1)
    largest = np.lexsort((-sizes, -preferred))[: most // PHOTOS_PER_KIND]
    wanted = np.isin(kind, names[largest[sizes[largest] > 1]])
    number, kind = number[wanted], kind[wanted]
    chosen = np.argsort(_places(kind), kind="stable")[:most]
    _, counts = np.unique(kind[chosen], return_counts=True)
    if len(counts) < 2 or counts.max() < HELD_OUT_EVERY:
        chosen = chosen[:0]
    return ids[number[chosen]], kind[chosen]


def pair_kinds(kinds: Ints) -> KindPairs:
    """As many pairs of one kind as of two. No photo held out for validation is trained on."""
    rng = np.random.default_rng(0)
    held_out = _places(kinds) % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
    pairs = []
    for photo, kind in enumerate(kinds):
        usable = ~held_out & (np.arange(len(kinds)) != photo)
        alike, unlike = (
            rng.permutation(np.flatnonzero(usable & side))[:PARTNERS]
            for side in (kinds == kind, kinds != kind)
        )
        for partners in zip(alike, unlike, strict=False):
            pairs += [rng.permutation([photo, partner]) for partner in partners]
    left, right = np.array(pairs, np.int64).reshape(-1, 2).T
    return KindPairs(left, right, kinds[left] == kinds[right], held_out[left] | held_out[right])


def _places(kinds: Ints) -> Ints:
    """How many earlier photos each photo's kind has."""
    return ranks_within(kinds, np.zeros(len(kinds)))
