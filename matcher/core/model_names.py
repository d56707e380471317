"""Tells apart the members of one product line: "Halo 8" and "Halo 9", "Halo 9" and "Halo 9 Pro"."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz

from encoders.core.text import parts
from matcher.core.listing import Features, Ints
from matcher.core.reading import Reading
from matcher.core.specs import read_specs, size_named, without_measures

# What makers of all kinds of goods put after a name to sell a second version of it.
TIERS = frozenset({"plus", "pro", "max", "mini", "ultra", "lite", "xl"})
TOWARDS = frozenset({"to", "para"})
FOR = frozenset({"for", "para"})
ACCESSORY_WORDS = 5
MOST_SWAPPED = 4
SHORT_WORD = 4
TYPING_SLIP_RATIO = 75
# Longer numbers are part numbers, which sellers split in different places.
LONGEST_NUMBER = 4


class _Swap(IntEnum):
    NONE = 0
    WORD = 1
    NUMBER_OR_SIZE = 2


class _Name:
    __slots__ = (
        "all_runs",
        "bare_runs",
        "directions",
        "numbers",
        "runs",
        "served",
        "specs",
        "text",
        "tiers",
    )

    def __init__(self, reading: Reading) -> None:
        runs = parts(without_measures(reading.title))
        self.numbers: dict[str, str] = {}
        for word, number in pairwise(runs):
            if number.isdigit() and len(number) <= LONGEST_NUMBER and word.isalpha():
                self.numbers.setdefault(word, number)
        self.runs = frozenset(reading.parts)
        triples = zip(runs, runs[1:], runs[2:], strict=False)
        self.directions = {
            (start, end) for start, word, end in triples if word in TOWARDS and start != end
        }
        self.all_runs, self.bare_runs, self.specs = reading.parts, runs, read_specs(reading.title)
        # In "charger for Halo 9", what the offer is and what it serves.
        cut = next((at for at, run in enumerate(runs[:ACCESSORY_WORDS]) if at and run in FOR), 0)
        self.served = (runs[cut - 1], runs[cut + 1]) if 0 < cut < len(runs) - 1 else None
        self.tiers = {tier: name for name, tier in pairwise(runs) if tier in TIERS}
        self.text = f" {' '.join([*runs, *parts(reading.description)])}"


class ModelNames:
    def __init__(self, readings: Sequence[Reading]) -> None:
        self._names = [_Name(reading) for reading in readings]

    def compare(self, left: Ints, right: Ints) -> Features:
        names = self._names
        pairs = [
            (names[one], names[other])
            for one, other in zip(left.tolist(), right.tolist(), strict=True)
        ]
        swaps = np.array([_swap(*pair) for pair in pairs], int)
        return {
            "generation_conflict": np.array([_other_generation(*pair) for pair in pairs], float),
            "swap_conflict": (swaps > 0).astype(float),
            "number_conflict": (swaps == _Swap.NUMBER_OR_SIZE).astype(float),
            "accessory_conflict": np.array(
                [_serves(*pair) or _serves(*pair[::-1]) for pair in pairs], float
            ),
            "tier_conflict": np.array([_other_tier(*pair) for pair in pairs], float),
        }


def _other_generation(one: _Name, other: _Name) -> bool:
    return any(
        one.numbers[word] not in other.runs and other.numbers[word] not in one.runs
        for word in one.numbers.keys() & other.numbers.keys()
    )


def _other_tier(one: _Name, other: _Name) -> bool:
    """One offer has the name without its tier, which may be spelled out as "professional" is."""
    return any(
        name in theirs.runs and f" {tier}" not in theirs.text
        for mine, theirs in ((one, other), (other, one))
        for tier, name in mine.tiers.items()
    )


def _serves(accessory: _Name, thing: _Name) -> bool:
    if accessory.served is None or thing.served is not None:
        return False
    what, for_what = accessory.served
    return for_what in thing.bare_runs[:2] and f" {what}" not in thing.text


def _swap(one: _Name, other: _Name) -> _Swap:
    """Titles equal but for one word ("AA", "AAA"), a number or size, or a direction ("A to B")."""
    if (
        one.directions
        and {pair[::-1] for pair in one.directions - other.directions} & other.directions
    ):
        return _Swap.WORD
    if len(one.runs ^ other.runs) > MOST_SWAPPED + 2:
        return _Swap.NONE
    # Measures that are equal may still be written differently.
    a, b = (
        (one.bare_runs, other.bare_runs)
        if one.specs == other.specs
        else (one.all_runs, other.all_runs)
    )
    mine, theirs = _beyond(a, b), _beyond(b, a)
    if (
        not mine
        or not theirs
        or len(mine + theirs) > MOST_SWAPPED
        or "".join(mine) == "".join(theirs)
    ):
        return _Swap.NONE
    sizes = [size_named(run) for run in mine + theirs]
    if all(sizes) and len(set(sizes)) > 1:
        return _Swap.NUMBER_OR_SIZE
    if all(any(run[0].isdigit() for run in side) for side in (mine, theirs)):
        return _Swap.WORD
    if len(mine + theirs) > 2:
        return _Swap.NONE
    shorter, longer = sorted(mine + theirs, key=len)
    # Nothing is swapped by a slip of the finger or an abbreviation.
    slip = fuzz.ratio(shorter, longer) >= TYPING_SLIP_RATIO or longer.startswith(shorter)
    return _Swap.NONE if slip and len(longer) > SHORT_WORD else _Swap.WORD


def _beyond(runs: list[str], others: list[str]) -> list[str]:
    rest = runs.copy()
    for run in others:
        if run in rest:
            rest.remove(run)
    return rest
