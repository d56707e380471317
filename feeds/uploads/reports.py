"""An upload's report: the first rows as JSON, and all of them as a file for a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, BinaryIO, cast

from django.core.files import File

from feeds.importing.report import OfferReport
from feeds.models import Upload
from feeds.reports import Entry
from feeds.tables.formulas import neutralise

_KINDS = {"rejected": "refused", "warnings": "warning"}


def attach_report(upload: Upload, report: OfferReport) -> None:
    upload.report = report.as_dict() | {
        "rejected_count": report.rejected_count,
        "warning_count": report.warning_count,
        "looked_up": report.looked_up,
        "joining": report.joining,
    }
    if _unlisted(upload):
        with TemporaryFile() as draft:
            _write(draft, report.entries())
            name = f"uploads/{upload.public_id}.csv"
            upload.long_report = upload.long_report.storage.save(name, File(draft))


def report_file(upload: Upload) -> BinaryIO:
    """Every refused row and warning as CSV, in the order of the rows. The caller closes it."""
    if name := upload.long_report.name:
        with suppress(FileNotFoundError):
            return cast("BinaryIO", upload.long_report.storage.open(name, "rb"))
    report = upload.report or {}
    entries = [(kind, entry) for kind in _KINDS for entry in report.get(kind, ())]
    entries.sort(key=lambda pair: pair[1]["row"])
    stream = io.BytesIO()
    unlisted = _unlisted(upload)
    _write(stream, entries, note=f"{unlisted:,} more are no longer kept." if unlisted else "")
    stream.seek(0)
    return stream


def _unlisted(upload: Upload) -> int:
    report = upload.report or {}
    listed = sum(len(report.get(kind, ())) for kind in _KINDS)
    return max(0, report.get("rejected_count", 0) + report.get("warning_count", 0) - listed)


def _write(stream: IO[bytes], entries: Iterable[tuple[str, Entry]], *, note: str = "") -> None:
    # Without the byte-order mark, Excel misreads accents.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
    writer.writerow(("row", "id", "outcome", "reason"))
    writer.writerows(
        (entry["row"], neutralise(entry["id"] or ""), _KINDS[kind], neutralise(entry["reason"]))
        for kind, entry in entries
    )
    if note:
        writer.writerow(("", "", "", note))
