"""What a model version was trained on and how well it did, in words and curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from console.overview.charts import Plot, share_axis
from console.templatetags.numbers import number
from engines.versions.models import ModelVersion

Fact = tuple[str, str]

_MATERIAL = {
    "answers": gettext_lazy("Answers"),
    "offers": gettext_lazy("Offers"),
    "products": gettext_lazy("Products"),
    "tags": gettext_lazy("Tags"),
    "photos": gettext_lazy("Photos"),
    "pairs": gettext_lazy("Pairs"),
    "backbone": gettext_lazy("Pretrained network"),
}
_METRICS = {
    "average_precision": gettext_lazy("Average precision"),
    "f1": "F1",
    "loss": gettext_lazy("Held-out loss"),
    "held_out_loss": gettext_lazy("Held-out loss"),
    "validation_loss": gettext_lazy("Held-out loss"),
    "joint_validation_loss": gettext_lazy("Held-out loss, with photos"),
    "pairs": gettext_lazy("Labelled pairs"),
    "examples": gettext_lazy("Examples"),
    "trained_on": gettext_lazy("Examples"),
    "left_out": gettext_lazy("Left out as suspect"),
    "epochs": gettext_lazy("Epochs"),
}
RECALLS_LISTED = (0.5, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Sheet:
    version: ModelVersion

    @property
    def material(self) -> list[Fact]:
        return _facts(self.version.statistics, _MATERIAL)

    @property
    def metrics(self) -> list[Fact]:
        return _facts(self.version.metrics, _METRICS)

    @property
    def curve(self) -> list[list[float]]:
        return self.version.metrics.get("curve", [])

    @property
    def verdict(self) -> str:
        return self.version.refusal or self.version.metrics.get("gate", "")

    @property
    def has_labels(self) -> bool:
        return bool(self.version.statistics.get("answers") or self.version.metrics.get("pairs"))

    @property
    def precision_at_recalls(self) -> list[tuple[float, float]]:
        return [
            (floor, max(precision for recall, precision in self.curve if recall >= floor))
            for floor in RECALLS_LISTED
        ]

    @property
    def can_be_chosen(self) -> bool:
        return self.version.status not in (
            ModelVersion.Status.ACTIVE,
            ModelVersion.Status.REFUSED,
            ModelVersion.Status.DAMAGED,
            ModelVersion.Status.OUTDATED,
        )


def curves_plot(sheets: Sequence[Sheet]) -> Plot | None:
    """A line for each sheet, in their order, so that a line and its sheet share a colour."""
    precisions = [precision for sheet in sheets for _recall, precision in sheet.curve]
    if not precisions:
        return None
    plot = Plot(share_axis(), share_axis(min(0.9, *precisions)), _("Recall"), height=280)
    for sheet in sheets:
        plot.add_line(sheet.curve)
    return plot


def _facts(values: Mapping[str, Any], labels: Mapping[str, Any]) -> list[Fact]:
    return [
        (str(label), _written(values[name]))
        for name, label in labels.items()
        if values.get(name) not in (None, "")
    ]


def _written(value: Any) -> str:
    if isinstance(value, list):
        return number(len(value))
    if isinstance(value, int | float):
        return number(value, 3 if isinstance(value, float) else 0)
    return str(value)
