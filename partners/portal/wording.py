"""Uploads in a seller's words."""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from django.utils.formats import number_format
from django.utils.functional import Promise
from django.utils.translation import gettext, gettext_lazy, pgettext, pgettext_lazy

from common.wording import worded
from feeds.importing.rows.differences import ATTRIBUTES, RELISTED
from feeds.models import Upload
from feeds.reading.fields import field_labels
from feeds.reports import worded_reason
from feeds.uploads.reports import report_of

Mode, Status = Upload.Mode, Upload.Status

MODES = {
    Mode.MERGE.value: (
        gettext_lazy("Add and change offers"),
        gettext_lazy(
            "Each row is a whole offer. Offers that are not in the file stay as they are."
        ),
    ),
    Mode.PRICES.value: (
        gettext_lazy("Update prices and stock only"),
        gettext_lazy("For offers you have sent before. Titles and all other columns stay."),
    ),
    Mode.UPDATE.value: (
        gettext_lazy("Change the columns that it has"),
        gettext_lazy(
            "For offers you have sent before. Each column in the file changes; the rest stay."
        ),
    ),
    Mode.REPLACE.value: (
        gettext_lazy("Replace my whole list"),
        gettext_lazy("Offers that are not in the file are withdrawn."),
    ),
}


class State(NamedTuple):
    label: str | Promise
    tone: str


class Count(NamedTuple):
    label: str | Promise
    number: int
    tone: str = ""


_STATES: dict[str, State] = {
    Status.WAITING: State(gettext_lazy("Waiting its turn"), "accent"),
    Status.IMPORTING: State(gettext_lazy("Importing"), "accent"),
    Status.DONE: State(gettext_lazy("Imported"), "good"),
    Status.CHECKED: State(gettext_lazy("Ready to import"), "warn"),
    Status.HELD: State(gettext_lazy("Needs your answer"), "warn"),
    Status.REFUSED: State(gettext_lazy("Could not be read"), "bad"),
    Status.FAILED: State(gettext_lazy("Failed"), "bad"),
    Status.CANCELLED: State(pgettext_lazy("upload", "Cancelled"), "plain"),
    Status.REVERTED: State(pgettext_lazy("upload", "Reverted"), "warn"),
}


def modes_for(upload: Upload | None) -> dict[str, Any]:
    """Changing any column is for programs, and is shown only for a file that came that way."""
    current = upload and upload.mode
    return {mode: words for mode, words in MODES.items() if mode != Mode.UPDATE or mode == current}


def mode_of(upload: Upload) -> str:
    return str(MODES[upload.mode][0])


def state_of(upload: Upload) -> State:
    if upload.dry_run and upload.status in Upload.UNFINISHED:
        return State(gettext("Checking"), "accent")
    if upload.status in (Status.CHECKED, Status.DONE) and not takes_effect(upload):
        return State(gettext("No usable rows"), "bad")
    if upload.status == Status.REFUSED and upload.file:
        return State(gettext("Needs attention"), "warn")
    return _STATES[upload.status]


def takes_effect(upload: Upload) -> bool:
    report = upload.report or {}
    return any(report.get(name) for name in ("created", "updated", "unchanged", "withdrawn"))


def counts_of(upload: Upload) -> list[Count]:
    report: dict[str, Any] = defaultdict(int, upload.report or {})
    if not report or upload.status in (Status.CANCELLED, Status.REVERTED):
        return []
    joining = len(report.get("joining", ()))
    counts = [
        Count(pgettext("offers", "New"), report["created"]),
        *([Count(gettext("Of them, known products"), joining)] if joining else []),
        Count(pgettext("offers", "Changed"), report["updated"]),
        Count(pgettext("offers", "Unchanged"), report["unchanged"]),
    ]
    if upload.mode == Mode.REPLACE:
        label = (
            pgettext("offers", "Withdrawn")
            if upload.status == Status.DONE
            else gettext("To withdraw")
        )
        counts.append(Count(label, report["withdrawn"], "warn"))
    return [
        *counts,
        Count(gettext("Rows left out"), report["rejected_count"], "bad"),
        Count(gettext("Warnings"), report["warning_count"], "warn"),
    ]


def problems_of(upload: Upload) -> list[dict[str, Any]]:
    """Those of the whole file come first, and then the rows that were left out."""
    report = report_of(upload) or {}
    problems = [
        entry | {"left_out": kind == "rejected", "reason": partial(worded_reason, entry)}
        for kind in ("rejected", "warnings")
        for entry in report.get(kind, ())
    ]
    return sorted(problems, key=lambda each: each["left_out"] or each["id"] is not None)


def why(upload: Upload) -> str:
    """Its error, or what a check says that it will be held for."""
    report = report_of(upload) or {}
    message = upload.error or report.get("hold", "")
    return worded(message, _labels() | report.get("headings", {}))


def changes_of(upload: Upload) -> list[dict[str, Any]]:
    report = upload.report or {}
    if upload.status not in (*Upload.CONFIRMABLE, Status.DONE):
        return []
    labels = _labels()
    changes = [found | {"label": labels[name]} for name, found in report.get("changes", {}).items()]
    return sorted(changes, key=lambda each: (-each["removed"], -each["changed"]))


def _labels() -> dict[str, str]:
    return field_labels() | {ATTRIBUTES: gettext("Details"), RELISTED: gettext("Listed again")}


def template_rows() -> list[list[str]]:
    """The headings are among those that are understood."""
    names = ("title", "price", "currency", "stock", "brand", "gtin", "product_type", "image_link")
    labels = field_labels() | {"stock": gettext("Stock"), "image_link": gettext("Photo")}
    title, category = gettext("Electric kettle 1.7 l steel"), gettext("Home > Kitchen")
    currency = pgettext("example of a currency", "USD")
    return [
        ["SKU", *(labels[name] for name in (*names, "description"))],
        [
            gettext("EXAMPLE-1"),
            title,
            number_format(29.9, 2),
            currency,
            "12",
            gettext("Example"),
            "",
            category,
            "",
            gettext("Boils quickly"),
        ],
    ]


def problem_count(upload: Upload) -> int:
    """More than are listed, where the report is long."""
    return sum((upload.report or {}).get(name, 0) for name in ("rejected_count", "warning_count"))
