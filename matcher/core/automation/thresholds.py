"""The threshold that the model's calibration, and each cell's own labels, have earned."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from common.arrays import Floats, Ints
from matcher.core.automation.backoff import JUST_BELOW_PROOFS, Audit, Backoff
from matcher.core.automation.cells import Cell, Kind

# The threshold until evidence earns a lower one. At first only proofs score above it.
PRACTICALLY_CERTAIN = 0.995
# However low the average error, a pair with a real chance of being wrong is worth a curator's look.
LOWEST_THRESHOLD = 0.8
# For a model that labels have made bold, where they do not vouch for it.
UNTRIED = JUST_BELOW_PROOFS
# With fewer known pairs than this, only what leaves nothing unexplained merges by itself.
ANSWERS_FOR_ANY_TRUST = 50
ANSWERS_FOR_FULL_TRUST = 150
# The estimate is itself uncertain, so it may use up only this share of
# the errors that the target allows.
ERROR_ALLOWANCE = 0.5
# A cell needs its share of the answers, up to this share, and has so many on credit.
LARGEST_SHARE, ON_CREDIT = 0.2, 5
# The whole catalog's record counts in each cell as this many expected errors.
BORROWED_ERRORS = 3
# Until labels have tried the scores near it, the pairs at the threshold may be wrong so many times
# more often than the target allows.
UNTRIED_ERRORS = 4
# This share of the wrong pairs that look at all alike is taken to stray to the highest scores.
STRAYS, LOOK_ALIKE = 0.0005, 0.05
# Labels say nothing of the likely pairs unless so many of them are among those.
FEWEST_BELIEVED = 8
STEPS = expit(np.arange(logit(LOWEST_THRESHOLD), 12, 0.1))
# A department that nothing is known of, which borrows all from the whole.
ANYWHERE = Cell(-1, Kind.WORDING)


class Record(NamedTuple):
    """A cell's labels: what they are worth in answers, how many of the pairs the model believed
    when it had not seen them, how many of those were wrong, and how many it expected to be.
    """

    department: int
    kind: int
    answers: float
    believed: float = 0
    wrong: float = 0
    expected: float = 0
    share: float = 0  # of the catalog's likely pairs


@dataclass(frozen=True)
class Automation:
    """Per step of STEPS, the undecided pairs at or above it and the errors expected among them.

    Its fields are stored as JSON, so `audits` and `records` hold plain rows.
    """

    pairs: Sequence[int] = field(default_factory=list)
    errors: Sequence[float] = field(default_factory=list)
    answers: int = 0
    audits: Sequence[Sequence[Any]] = field(default_factory=list)
    records: Sequence[Sequence[Any]] = field(default_factory=list)

    @classmethod
    def estimate(
        cls,
        probabilities: Floats,
        *,
        answers: int,
        cells: Ints | None = None,
        records: Sequence[Sequence[Any]] = (),
    ) -> "Automation":
        """`cells` has the number of each pair's, and `records` are the model's."""
        descending = np.sort(probabilities.astype(float))[::-1]
        pairs = np.searchsorted(-descending, -STEPS, side="right")
        errors = np.r_[0, np.cumsum(1 - descending)][pairs]
        errors += STRAYS * (1 - descending[descending >= LOOK_ALIKE]).sum()
        by_cell = {Cell(*row[:2]): Record(*row) for row in records}
        if cells is not None:
            numbers, counts = np.unique(cells[probabilities >= STEPS[0]], return_counts=True)
            for cell, count in zip(map(Cell.numbered, numbers.tolist()), counts, strict=True):
                own = by_cell.get(cell, Record(*cell, answers=0))
                by_cell[cell] = own._replace(share=round(float(count / counts.sum()), 4))
        return cls(pairs.tolist(), errors.round(3).tolist(), answers, [], [*by_cell.values()])

    @property
    def answers_missing(self) -> int:
        return max(ANSWERS_FOR_ANY_TRUST - self.answers, 0)

    @property
    def believed(self) -> float:
        """How many labelled pairs the model could have merged by their scores."""
        return self._in_all.believed

    @property
    def departments(self) -> set[int]:
        """Those that may have thresholds of their own."""
        return {cell.department for cell in self._records} | {a.department for a in self._audits}

    def answers_in(self, cell: Cell) -> float:
        """The catalog's answers count as far as the cell has its share of them."""
        own = self._records.get(cell)
        if not own or not own.share:
            return self.answers
        return min(self.answers, (own.answers + ON_CREDIT) / min(own.share, LARGEST_SHARE))

    def earned_threshold(self, target: float, cell: Cell = ANYWHERE) -> float | None:
        """Before any audit."""
        allowed = (1 - target) * ERROR_ALLOWANCE
        if not self.pairs or not allowed:
            return None
        if self.answers_missing or cell.kind == Kind.IDENTIFIER:
            return round(max(PRACTICALLY_CERTAIN, 1 - allowed), 6)
        answers, caution = self.answers_in(cell), self._caution(cell)
        # The allowance leaves room for some more errors than expected. Labels may show still more.
        feared = max(caution * (1 + 1 / (1 + self._in_all.expected)) * ERROR_ALLOWANCE, 1)
        safe = np.array(self.errors) * feared <= allowed * np.array(self.pairs)
        # Sure pairs would otherwise pay for going down to scores that no label has tried.
        tried = 1 + self.believed / ANSWERS_FOR_ANY_TRUST
        safe &= (1 - STEPS) * caution <= UNTRIED_ERRORS * (1 - target) * tried
        certain = max(UNTRIED, 1 - allowed)
        is_untried = bool(self.records) and self.believed < FEWEST_BELIEVED
        if answers < ANSWERS_FOR_ANY_TRUST or is_untried or not safe.any():
            return round(certain, 6)
        calibrated = min(STEPS[safe.argmax()], certain)
        trust = min(answers / ANSWERS_FOR_FULL_TRUST, 1)
        return round(float(expit(trust * logit(calibrated) + (1 - trust) * logit(certain))), 6)

    def threshold(self, target: float, cell: Cell = ANYWHERE) -> float | None:
        """None where nothing may be merged without a curator."""
        earned = self.earned_threshold(target, cell)
        if earned is None:
            return None
        if target not in self._backoffs:
            self._backoffs[target] = Backoff(self._audits, target)
        return self._backoffs[target].threshold(earned, cell)

    def _caution(self, cell: Cell) -> float:
        """How many times more errors there are than the model expects."""
        own = self._records.get(cell, Record(*cell, answers=0))
        # One error more than was seen, which counts for less as labels accumulate.
        usual = (self._in_all.wrong + 2) / (self._in_all.expected + 1)
        return max((own.wrong + BORROWED_ERRORS * usual) / (own.expected + BORROWED_ERRORS), 1)

    @cached_property
    def _in_all(self) -> Record:
        tallies = np.array([*self._records.values()]).reshape(-1, len(Record._fields))[:, 2:]
        return Record(*ANYWHERE, *tallies.sum(axis=0).tolist())

    @cached_property
    def _records(self) -> dict[Cell, Record]:
        return {Cell(*row[:2]): Record(*row) for row in self.records}

    @cached_property
    def _audits(self) -> list[Audit]:
        return [Audit(*row) for row in self.audits]

    @cached_property
    def _backoffs(self) -> dict[float, Backoff]:
        return {}


def keep_records(
    cells: Ints, *, worth: Floats, labels: Floats, held_out: Floats, counted: Floats
) -> list[Record]:
    """From the labelled pairs. `counted` weighs those that show the calibration."""
    numbers, cell_of = np.unique(cells, return_inverse=True)
    expected = expit(-held_out)
    believed = counted * (1 - expected >= LOWEST_THRESHOLD)
    sums = (
        np.bincount(cell_of, each)
        for each in (worth, believed, believed * (1 - labels), believed * expected)
    )
    rows = zip(numbers.tolist(), *(each.round(2).tolist() for each in sums), strict=True)
    return [Record(*Cell.numbered(number), *tally) for number, *tally in rows]
