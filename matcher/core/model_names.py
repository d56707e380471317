"""Tells apart the members of one product line: "Halo 8" and "Halo 9", "Halo 9" and "Halo 9 Pro"."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz

from encoders.core.text import parts
from matcher.core.listing import Features, Ints
from matcher.core.reading import Reading
from matcher.core.specs import without_measures

# What makers of all kinds of goods put after a name to sell a second version of it.
TIERS = frozenset({"plus", "pro", "max", "mini", "ultra", "lite", "xl"})
TOWARDS = frozenset({"to", "para"})
SHORT_WORD = 4
TYPING_SLIP_RATIO = 75
# Longer numbers are part numbers, which sellers split in different places.
LONGEST_NUMBER = 4


class _Name:
    __slots__ = ("directions", "numbers", "runs", "text", "tiers")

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
        return {
            "generation_conflict": np.array([_other_generation(*pair) for pair in pairs], float),
            "swap_conflict": np.array([_swapped(*pair) for pair in pairs], float),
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


def _swapped(one: _Name, other: _Name) -> bool:
    """Titles equal but for one word, as "AA" and "AAA", or a direction, as "HDMI to VGA" and back."""
    if (
        one.directions
        and {(end, start) for start, end in one.directions - other.directions} & other.directions
    ):
        return True
    if len(one.runs) != len(other.runs) or len(differing := one.runs ^ other.runs) != 2:
        return False
    shorter, longer = sorted(differing, key=len)
    if shorter.isalpha() and len(longer) > SHORT_WORD:
        # Nothing is swapped by a slip of the finger or an abbreviation.
        return fuzz.ratio(shorter, longer) < TYPING_SLIP_RATIO and not longer.startswith(shorter)
    return True
