"""Compares the model codes of two offers, however each seller spaced, cut or extended them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz

from encoders.core.bags import Bags
from encoders.core.text import squash
from matcher.core.listing import Floats, Ints
from matcher.core.reading import Reading, is_code
from matcher.core.terms import Rarity

FEATURES = (
    "code_equal",
    "code_found",
    "code_described",
    "code_near",
    "code_variant",
    "code_conflict",
    "code_missing",
    "codes_stated",
)
FULL_LENGTH = 7
NEAR_RATIO = 70


@dataclass(frozen=True, slots=True)
class _Codes:
    weights: dict[str, float]
    title: str
    description: str


class ModelCodes:
    def __init__(self, readings: Sequence[Reading], rarity: Rarity) -> None:
        # "KSL 3130" is a model code too, in a catalog where others write "KSL3130".
        spaced = [
            [
                a + b
                for a, b in pairwise(reading.words)
                if a.isalpha() and b.isdigit() and is_code(a + b)
            ]
            for reading in readings
        ]
        joined = Bags(spaced)
        known = {code for code, seen in zip(joined.terms, rarity.has(joined), strict=False) if seen}
        codes = [
            reading.codes + [code for code in found if code in known]
            for reading, found in zip(readings, spaced, strict=True)
        ]
        bags = Bags(codes)
        # A code that is short, or that half a department carries, names a
        # standard rather than a model.
        weight = {
            code: rare**2 * min(len(code) / FULL_LENGTH, 1)
            for code, rare in zip(bags.terms, rarity.weights(bags).tolist(), strict=False)
        }
        self._offers = [
            _Codes(
                {code: weight[code] for code in own},
                squash(reading.title),
                squash(reading.description),
            )
            for reading, own in zip(readings, codes, strict=True)
        ]

    def compare(self, left: Ints, right: Ints) -> dict[str, Floats]:
        offers = self._offers
        rows = [
            _compare(offers[one], offers[other])
            for one, other in zip(left.tolist(), right.tolist(), strict=True)
        ]
        return dict(
            zip(FEATURES, np.array(rows, np.float32).reshape(-1, len(FEATURES)).T, strict=True)
        )


def _compare(one: _Codes, other: _Codes) -> tuple[float, ...]:
    equal = found = described = 0.0
    unmatched: list[dict[str, float]] = []
    for mine, theirs in (one, other), (other, one):
        unmatched.append({})
        for code, weight in mine.weights.items():
            if code in theirs.title:
                found = max(found, weight)
                equal = max(equal, weight * (code in theirs.weights))
            elif code in theirs.description:
                described = max(described, weight)
            elif not any(stem in code for stem in theirs.weights):
                unmatched[-1][code] = weight
    near = variant = conflict = 0.0
    for code, weight in unmatched[0].items():
        for rival, rival_weight in unmatched[1].items():
            both = min(weight, rival_weight)
            conflict = max(conflict, both)
            if fuzz.ratio(code, rival, score_cutoff=NEAR_RATIO):
                # Other letters are often a spelling of colour or region;
                # other digits are another model.
                if _digits(code) == _digits(rival):
                    near = max(near, both)
                else:
                    variant = max(variant, both)
    missing = max((*unmatched[0].values(), *unmatched[1].values()), default=0)
    return (
        equal,
        found,
        described,
        near,
        variant,
        conflict,
        missing,
        bool(one.weights) + bool(other.weights),
    )


def _digits(code: str) -> str:
    return "".join(filter(str.isdigit, code))
