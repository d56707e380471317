"""The engines whose thresholds have a preview, with the words and the axis for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log1p
from typing import TYPE_CHECKING, NamedTuple, Protocol

from django.utils.translation import gettext_lazy as _

import anomalies.review.preview
import matcher.automation.preview
import recall.review.preview
from catalog.policies.definitions import DEFINITIONS
from catalog.policies.services import PolicyBook
from reviews.previews import Evidence, Preview

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Places = Collection[int | None]
STEPS_PER_BIN = 5
GAP = 0.4
TALLEST = 88


class Bar(NamedTuple):
    """Lengths are percentages of the chart."""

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


class Engine(Protocol):
    """`places` are the categories that follow the setting of `category`."""

    def count_scores(self, places: Places, edges: Sequence[float]) -> list[int]: ...

    def preview(self, policies: PolicyBook, category: int | None, places: Places) -> Preview: ...

    def evidence(self, policies: PolicyBook, category: int | None, places: Places) -> Evidence: ...


@dataclass(frozen=True)
class Tab:
    key: str
    label: "StrOrPromise"
    engine: Engine
    # The lowest first. The precision is that of the last.
    policies: tuple[str, ...]
    scale: Scale
    chart: "StrOrPromise"
    precision: "StrOrPromise"
    changes: dict[str, "StrOrPromise"]

    @property
    def whole_catalog_only(self) -> bool:
        return all(DEFINITIONS[name].whole_catalog_only for name in self.policies)


MATCHING = Tab(
    key="matching",
    label=_("Matching"),
    engine=matcher.automation.preview,
    policies=("review_at", "merge_at"),
    scale=FINE_NEAR_ONE,
    chart=_("Compared pairs by their probability of being the same"),
    precision=_("How many of the merges would be right"),
    changes={
        "merged": _("Products that would merge"),
        "apart": _("Products that would be split"),
        "queued": _("Pairs that would be queued"),
        "unqueued": _("Pairs that would leave the queue"),
    },
)
ANOMALIES = Tab(
    key="anomalies",
    label=_("Anomalies"),
    engine=anomalies.review.preview,
    policies=("flag_at",),
    scale=FINE_NEAR_ONE,
    chart=_("Offers by suspicion"),
    precision=_("How many of the flags would be right"),
    changes={
        "flagged": _("Offers that would be flagged"),
        "unflagged": _("Offers that would be unflagged"),
    },
)
EDGES = Tab(
    key="edges",
    label=_("Edges"),
    engine=recall.review.preview,
    policies=("edge_at",),
    scale=EVEN,
    chart=_("Edges of the tag network by weight"),
    precision=_("How many of the kept edges would be right"),
    changes={"kept": _("Edges that would be added"), "pruned": _("Edges that would be pruned")},
)
TABS = {tab.key: tab for tab in (MATCHING, ANOMALIES, EDGES)}
TAB_OF_POLICY = {name: tab for tab in TABS.values() for name in tab.policies}
