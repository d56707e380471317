"""The table that compares a model's versions: what each learned from, and how well it did."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from console.overview.charts import Plot, share_axis
from console.templatetags.numbers import number, tenths
from engines.versions.curves import has_enough_labels
from engines.versions.models import ModelVersion

_MATERIAL = {
    "answers": gettext_lazy("Answers"),
    "offers": gettext_lazy("Offers"),
    "products": gettext_lazy("Products"),
    "tags": gettext_lazy("Tags"),
    "photos": gettext_lazy("Photos"),
}
_COUNTS = {"pairs": gettext_lazy("Labelled pairs"), "trained_on": gettext_lazy("Examples")}
_SHARES = {"average_precision": gettext_lazy("Average precision"), "f1": "F1"}
_LOSSES = dict.fromkeys(("loss", "held_out_loss", "validation_loss"), gettext_lazy("Held-out loss"))
MOST_CURVES = 4


@dataclass(frozen=True)
class Sheet:
    version: ModelVersion
    learns_from_labels: bool = False

    @property
    def lacks_labels(self) -> bool:
        return self.learns_from_labels and not has_enough_labels(self.version)

    @property
    def curve(self) -> list[list[float]]:
        return [] if self.lacks_labels else self.version.metrics.get("curve", [])

    @property
    def can_be_chosen(self) -> bool:
        return self.version.status not in (
            ModelVersion.Status.ACTIVE,
            ModelVersion.Status.REFUSED,
            ModelVersion.Status.DAMAGED,
            ModelVersion.Status.OUTDATED,
        )

    def cells(self) -> dict[str, str]:
        """By heading."""
        metrics = self.version.metrics
        columns: list[tuple[Any, Mapping[str, object], Callable[[Any], str]]] = [
            (self.version.statistics, _MATERIAL, _count),
            (metrics, _COUNTS, _count),
        ]
        if not self.lacks_labels:
            columns += [(metrics, _SHARES, tenths), (metrics, _LOSSES, lambda x: number(x, 3))]
        return {
            str(heading): write(values[name])
            for values, headings, write in columns
            for name, heading in headings.items()
            if values.get(name) is not None
        }


class Row(NamedTuple):
    sheet: Sheet
    cells: list[str]
    # The number of its line in the plot, or 0.
    series: int


class Comparison(NamedTuple):
    headings: list[str]
    rows: list[Row]
    plot: Plot | None

    @property
    def lacks_labels(self) -> bool:
        return all(row.sheet.lacks_labels for row in self.rows)

    @property
    def has_loss(self) -> bool:
        return str(_LOSSES["loss"]) in self.headings


def compare(sheets: Sequence[Sheet]) -> Comparison:
    """The active version's curve is drawn, and those of the newest others."""
    cells = [sheet.cells() for sheet in sheets]
    every = dict.fromkeys(map(str, (_MATERIAL | _COUNTS | _SHARES | _LOSSES).values()))
    headings = [heading for heading in every if any(heading in each for each in cells)]
    drawn = [sheet for sheet in sheets if sheet.curve]
    drawn.sort(key=lambda sheet: sheet.version.status != ModelVersion.Status.ACTIVE)
    series = {sheet: place for place, sheet in enumerate(drawn[:MOST_CURVES], 1)}
    rows = [
        Row(sheet, [own.get(heading, "–") for heading in headings], series.get(sheet, 0))
        for sheet, own in zip(sheets, cells, strict=True)
    ]
    return Comparison(headings, rows, _plot(list(series)) if series else None)


def _plot(sheets: Sequence[Sheet]) -> Plot:
    precisions = [precision for sheet in sheets for _recall, precision in sheet.curve]
    plot = Plot(share_axis(), share_axis(min(0.9, *precisions)), _("Recall"), height=280)
    for sheet in sheets:
        plot.add_line(sheet.curve)
    return plot


def _count(value: Any) -> str:
    return number(len(value) if isinstance(value, list | dict) else value)
