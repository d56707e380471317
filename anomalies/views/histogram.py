"""The spread of suspicion in a category, laid out for drawing. Lengths are percentages."""

from collections import Counter
from dataclasses import dataclass
from math import log1p

from django.db.models import Count, F, QuerySet
from django.db.models.functions import Floor

from anomalies.models import Assessment

BINS = 20
BASELINE = 86
TALLEST = 64
GAP = 0.6


@dataclass(frozen=True)
class Bar:
    low: float
    high: float
    count: int
    height: float
    is_flagged: bool

    @property
    def x(self) -> float:
        return 100 * self.low + GAP / 2

    @property
    def middle(self) -> float:
        return 50 * (self.low + self.high)

    @property
    def width(self) -> float:
        return 100 * (self.high - self.low) - GAP

    @property
    def y(self) -> float:
        return BASELINE - self.height


def suspicion_bars(assessments: QuerySet[Assessment], flag_at: float) -> list[Bar]:
    """Heights are logarithmic: a few doubtful offers must show beside thousands of sound ones."""
    binned = assessments.annotate(bin=Floor(F("suspicion") * BINS)).order_by().values_list("bin")
    counts: Counter[int] = Counter()
    for place, count in binned.annotate(Count("pk")):
        counts[min(int(place), BINS - 1)] += count
    return [
        Bar(
            low=place / BINS,
            high=(place + 1) / BINS,
            count=count,
            height=TALLEST * log1p(count) / log1p(max(counts.values())),
            is_flagged=(place + 1) / BINS > flag_at,
        )
        for place, count in sorted(counts.items())
    ]
