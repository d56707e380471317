"""How far audits raise a threshold, cell by cell."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from matcher.core.automation.cells import FEW_CHECKS, NO_DEPARTMENT, Cell, Kind, find_failing

# Where audits fail, the best scores start with this many audits at the failing rate against them.
BURDEN = 10
# Only failing, not a single error, stops the merges that are proven.
JUST_BELOW_PROOFS = 0.9989


class Audit(NamedTuple):
    probability: float
    right: bool
    department: int = NO_DEPARTMENT
    kind: int = Kind.WORDING


class Backoff:
    def __init__(self, audits: Iterable[Audit], target: float) -> None:
        self._target = target
        self._audits: dict[Cell, list[Audit]] = defaultdict(list)
        for audit in audits:
            self._audits[Cell(audit.department, audit.kind)].append(audit)
        self._failing: set[Cell] = set()
        self._pooled: dict[int, list[Audit]] = {}
        for kind in Kind:
            tallies = {
                cell: (sum(not audit.right for audit in own), len(own))
                for cell, own in self._audits.items()
                if cell.kind == kind
            }
            failing, small = find_failing(tallies, target)
            self._failing |= failing
            self._pooled[kind] = [audit for cell in small for audit in self._audits[cell]]

    def threshold(self, earned: float, cell: Cell) -> float | None:
        """None where nothing may be merged without a curator."""
        own = self._audits.get(cell, [])
        if cell in self._failing:
            return self._borne_out(own, earned)
        if self._pooled[cell.kind] and len(own) < FEW_CHECKS:
            return self._borne_out(self._pooled[cell.kind], earned)
        if len(own) < FEW_CHECKS and cell.kind != Kind.IDENTIFIER:
            # One model scores both, so the department's other kind of text speaks for it too.
            other = Kind.CODE if cell.kind == Kind.WORDING else Kind.WORDING
            own = own + self._audits.get(cell._replace(kind=other), [])
        right = [audit.right for audit in own if audit.probability >= earned]
        # Each error beyond those that the target allows asks for better odds.
        excess = (right.count(False) + 1) / (len(right) * (1 - self._target) + 1)
        raised = round(float(expit(logit(earned) + np.log(excess))), 6)
        return max(earned, min(raised, JUST_BELOW_PROOFS))

    def _borne_out(self, audits: list[Audit], earned: float) -> float | None:
        """The estimate has failed, so the burden of proof turns."""
        scores, step = np.unique([-audit.probability for audit in audits], return_inverse=True)
        wrong = np.bincount(step, [not audit.right for audit in audits]).cumsum()
        checks = np.bincount(step).cumsum()
        rates = (wrong + BURDEN * wrong[-1] / checks[-1]) / (checks + BURDEN)
        proven = -scores[rates <= 1 - self._target]
        return max(float(proven[-1]), earned) if len(proven) else None
