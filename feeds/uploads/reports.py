"""An upload's report: the first entries in its row, and all of them for a spreadsheet."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.files import File
from django.utils import translation
from django.utils.translation import gettext

from common.bulk import batches
from common.messages import Message, pack, unpack
from feeds.importing.report import OfferReport, packed, read_entries
from feeds.models import Upload
from feeds.reports import Entry, entry_for, worded_reason
from feeds.tables.spreadsheets import spreadsheet_lines

_KINDS = ("rejected", "warnings")


def attach_report(upload: Upload, report: OfferReport) -> None:
    outcome = report.as_dict()
    upload.report = outcome | {
        **{kind: [*map(packed, outcome[kind])] for kind in _KINDS},
        "hold": pack(report.hold),
        "headings": report.headings,
        "rejected_count": report.rejected_count,
        "warning_count": report.warning_count,
        "looked_up": report.looked_up,
        "joining": report.joining,
    }
    if _unlisted(upload) and report.spool:
        report.spool.seek(0)
        name = f"uploads/{upload.public_id}.jsonl"
        upload.long_report = upload.long_report.storage.save(name, File(report.spool))


def report_of(upload: Upload) -> dict[str, Any] | None:
    """With its messages unpacked."""
    if upload.report is None:
        return None
    listed = {
        kind: [entry | {"reason": unpack(entry["reason"])} for entry in upload.report.get(kind, ())]
        for kind in _KINDS
    }
    return upload.report | listed | {"hold": unpack(upload.report.get("hold", ""))}


def report_file(upload: Upload, language: str | None = None) -> Iterator[bytes]:
    """Every refused row and warning as CSV. Without a language it is for programs."""
    if (name := upload.long_report.name) and name.endswith(".csv"):
        with suppress(FileNotFoundError), upload.long_report.storage.open(name, "rb") as file:
            yield from file.chunks()
            return
    with translation.override(language):
        header = [gettext("Row"), gettext("Id"), gettext("Outcome"), gettext("What is wrong")]
        header = [*header, gettext("Sheet")] if language else ["row", "id", "outcome", "reason"]
        first = spreadsheet_lines([header], is_start=True)
    yield first
    for batch in batches(_entries(upload)):
        # The language is the thread's, and must not last while the next piece is waited for.
        with translation.override(language):
            piece = spreadsheet_lines(_line(*each, for_people=bool(language)) for each in batch)
        yield piece


def _entries(upload: Upload) -> Iterator[tuple[str, Entry]]:
    if name := upload.long_report.name:
        with suppress(FileNotFoundError), upload.long_report.storage.open(name, "rb") as file:
            yield from read_entries(file)
            return
    report = report_of(upload) or {}
    entries = [(kind, entry) for kind in _KINDS for entry in report.get(kind, ())]
    yield from sorted(entries, key=lambda pair: (pair[1].get("sheet", ""), pair[1]["row"]))
    if unlisted := _unlisted(upload):
        gone = Message("%(number)s more are no longer kept.", "report_cut_short", number=unlisted)
        yield "warnings", entry_for(0, None, gone)


def _line(kind: str, entry: Entry, *, for_people: bool) -> list[Any]:
    row, name, sheet = entry["row"] or "", entry["id"] or "", entry.get("sheet", "")
    if for_people:
        outcome = gettext("Left out") if kind == "rejected" else gettext("Warning")
        return [row, name, outcome, worded_reason(entry), sheet]
    outcome = "refused" if kind == "rejected" else "warning"
    return [row, name, outcome, f"{sheet}: {entry['reason']}" if sheet else entry["reason"]]


def _unlisted(upload: Upload) -> int:
    report = upload.report or {}
    listed = sum(len(report.get(kind, ())) for kind in _KINDS)
    return max(0, report.get("rejected_count", 0) + report.get("warning_count", 0) - listed)
