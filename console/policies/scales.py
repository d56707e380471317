"""The axis that a histogram and its sliders share. Lengths are percentages of the chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log1p
from typing import NamedTuple

STEPS_PER_BIN = 5
GAP = 0.4
TALLEST = 88


class Bar(NamedTuple):
    low: float
    high: float
    items: int
    x: float
    width: float
    y: float
    height: float


@dataclass(frozen=True)
class Scale:
    """All bins are drawn equally wide, so narrow ones stretch their part of the axis."""

    edges: tuple[float, ...]
    labelled: tuple[float, ...]

    @property
    def stops(self) -> list[float]:
        """The values at which a slider can rest."""
        steps = (
            round(low + (high - low) * step / STEPS_PER_BIN, 6)
            for low, high in pairwise(self.edges)
            for step in range(STEPS_PER_BIN)
        )
        return [*steps, 1]

    @property
    def ticks(self) -> list[tuple[float, float]]:
        width = 100 / (len(self.edges) - 1)
        return [(value, round(width * self.edges.index(value), 2)) for value in self.labelled]

    def bars(self, counts: Sequence[int]) -> list[Bar]:
        """Heights are logarithmic: a few doubtful scores must show beside thousands of others."""
        width, bars = 100 / (len(self.edges) - 1), []
        for place, count in enumerate(counts):
            if count:
                height = TALLEST * log1p(count) / log1p(max(counts))
                box = place * width + GAP / 2, width - GAP, 100 - height, height
                low, high = self.edges[place : place + 2]
                bars.append(Bar(low, high, count, *(round(length, 2) for length in box)))
        return bars


EVEN = Scale(tuple(n / 20 for n in range(21)), (0, 0.25, 0.5, 0.75, 1))
FINE_NEAR_ONE = Scale(
    (
        *(n / 20 for n in range(18)),
        *(n / 100 for n in range(90, 100)),
        *(n / 1000 for n in range(995, 1000)),
        0.9995,
        1,
    ),
    (0, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.998, 1),
)
