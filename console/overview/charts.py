"""Where a chart's marks go. `console/plot.html` and `console/shares.html` draw them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from console.templatetags.numbers import number, threshold

WIDTH, LEFT, RIGHT, TOP = 560, 44, 24, 10
BELOW_AXIS, BELOW_TITLE = 24, 40
STEPS = (1, 2, 5, 10)


class Point(NamedTuple):
    x: float
    y: float


class Mark(NamedTuple):
    """A bar, a dot or an interval, from `top` down to `bottom`."""

    x: float
    top: float
    bottom: float
    title: str

    @property
    def height(self) -> float:
        return round(self.bottom - self.top, 1)


class Share(NamedTuple):
    start: float
    width: float


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


@dataclass
class Plot:
    across: Axis
    up: Axis
    across_title: str = ""
    height: int = 180
    bar_width: float = 0
    bars: list[Mark] = field(default_factory=list)
    dots: list[Mark] = field(default_factory=list)
    intervals: list[Mark] = field(default_factory=list)
    lines: list[list[Point]] = field(default_factory=list)
    target: float | None = None

    width, left, right = WIDTH, LEFT, WIDTH - RIGHT

    @property
    def floor(self) -> int:
        return self.height - (BELOW_TITLE if self.across_title else BELOW_AXIS)

    @property
    def across_ticks(self) -> list[tuple[float, str]]:
        return [(self.x(value), label) for value, label in self.across.ticks]

    @property
    def up_ticks(self) -> list[tuple[float, str]]:
        return [(self.y(value), label) for value, label in self.up.ticks]

    def x(self, value: float) -> float:
        return round(self.left + self.across.share(value) * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        return round(self.floor - self.up.share(value) * (self.floor - TOP), 1)

    def mark(self, x: float, high: float, low: float, title: str = "") -> Mark:
        return Mark(self.x(x), self.y(high), self.y(low), title)

    def add_line(self, points: Sequence[Sequence[float]]) -> None:
        self.lines.append([Point(self.x(x), self.y(y)) for x, y in points])


def count_axis(most: float) -> Axis:
    step = _step(max(most, 4) / 4)
    steps = math.ceil(max(most, 4) / step)
    return Axis(0, steps * step, [(n * step, number(n * step)) for n in range(steps + 1)])


def share_axis(least: float = 0) -> Axis:
    """From a round percentage at or below `least` up to 100%."""
    room = min(max(1 - least, 0.004), 1)
    step = _step(room / 5)
    steps = min(math.ceil(room / step - 1e-9), round(1 / step))
    values = [round(1 - n * step, 6) for n in range(steps + 1)]
    return Axis(values[-1], 1, [(value, threshold(value)) for value in values])


def shares(counts: Sequence[int], whole: int) -> list[Share]:
    """The parts of one stacked bar, in percent of its full length."""
    widths = [100 * count / max(whole, 1) for count in counts]
    return [Share(round(sum(widths[:at]), 2), round(width, 2)) for at, width in enumerate(widths)]


def _step(at_least: float) -> float:
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(step * power for step in STEPS if step * power >= at_least - 1e-12)
