"""Automation is earned, and lost, for one kind of evidence in one department: a cell."""

from collections.abc import Hashable, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import bdtrc

from common.arrays import Ints
from matcher.core.automation.findings import Finding

NO_DEPARTMENT = 0
SIGNIFICANCE = 0.05
# Curators slip, so it takes this many errors to discredit anything.
FEWEST_ERRORS = 3
# A department with fewer checks than this cannot vouch for itself.
FEW_CHECKS = 30

Place = TypeVar("Place", bound=Hashable)


class Kind(IntEnum):
    WORDING = 0
    CODE = 1
    IDENTIFIER = 2


class Cell(NamedTuple):
    department: int
    kind: int

    @classmethod
    def numbered(cls, number: int) -> "Cell":
        return cls(*divmod(number, len(Kind)))


def kinds_of(findings: Ints) -> Ints:
    strongest = Finding.SAME_IDENTIFIER.among(findings), Finding.SAME_CODE.among(findings)
    return np.select(strongest, [Kind.IDENTIFIER, Kind.CODE], Kind.WORDING)


def cell_numbers(departments: Ints, findings: Ints) -> Ints:
    return departments * len(Kind) + kinds_of(findings)


def contradict(wrong: int, checks: int, target: float) -> bool:
    """Whether so many errors would be a surprise if the target were met."""
    return wrong >= FEWEST_ERRORS and bool(bdtrc(wrong - 1, checks, 1 - target) < SIGNIFICANCE)


def find_failing(
    tallies: Mapping[Place, tuple[int, int]], target: float
) -> tuple[set[Place], list[Place]]:
    """From each department's errors and checks: those that fail, and the small ones if they fail
    together. That takes errors in several, and then goes for unchecked departments too.
    """
    failing = {place for place, tally in tallies.items() if contradict(*tally, target)}
    small = [p for p, (_, checks) in tallies.items() if checks < FEW_CHECKS and p not in failing]
    wrong, checks = np.array([tallies[place] for place in small], int).reshape(-1, 2).T
    widespread = np.count_nonzero(wrong) >= FEWEST_ERRORS
    return failing, small if widespread and contradict(wrong.sum(), checks.sum(), target) else []
