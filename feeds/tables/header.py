"""Finding the header, and with it the separator: the first row that names the needed columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from catalog import limits
from catalog.text import column_name, quoted
from common.errors import Refused
from common.messages import Message
from feeds.tables import refusals
from feeds.tables.records import first_records
from feeds.tables.unpacking import EMPTY, NOT_TEXT

SEPARATORS = ",;\t|"
_OTHER_FORMATS = {"<": "XML or HTML", "[": "JSON", "{": "JSON"}


class Header(NamedTuple):
    separator: str
    number: int
    cells: list[str]
    # One for each cell up to the last named one; "" where a column has no heading.
    names: list[str]


def find_header(text: TextIO, *, required: Sequence[str], optional: Sequence[str]) -> Header:
    known = {name.replace("_", ""): name for name in (*required, *optional)}
    rows: list[Header] = []
    damage: list[Refused] = []
    for separator in SEPARATORS:
        for record in first_records(text, separator, damage):
            header = Header(separator, record.number, record.cells, _names(record.cells, known))
            if set(required) <= set(header.names):
                return _checked(header)
            rows.append(header)
    raise _why_none(rows, required, damage)


def _names(cells: Sequence[str], known: dict[str, str]) -> list[str]:
    names = [column_name(cell[: limits.NAME_LENGTH + 1]) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return [known.get(name.replace("_", ""), name) for name in names]


def _checked(header: Header) -> Header:
    if len(header.names) > limits.COLUMNS:
        raise refusals.too_many_columns()
    for name, count in Counter(filter(None, header.names)).items():
        if count > 1:
            raise Refused(
                Message(
                    "The header names %(heading)s twice. Rename one of them.",
                    "heading_repeated",
                    heading=quoted(name),
                )
            )
        if len(name) > limits.NAME_LENGTH or "\0" in name:
            raise Refused(
                Message(
                    "The heading %(heading)s must be plain text of at most %(most)s characters.",
                    "heading_invalid",
                    heading=quoted(name),
                    most=limits.NAME_LENGTH,
                )
            )
    return header


def _why_none(rows: Sequence[Header], required: Sequence[str], damage: list[Refused]) -> Refused:
    rows = [row for row in rows if row.names]
    if not rows:
        return damage[0] if damage else Refused(EMPTY)
    if any("\0" in name for name in rows[0].names):
        return Refused(NOT_TEXT)
    if kind := _OTHER_FORMATS.get(rows[0].names[0][:1]):
        return Refused(
            Message(
                "The file is %(kind)s, not delimited text. Save it as CSV in UTF-8 and send "
                "it again.",
                "unknown_format",
                kind=kind,
            )
        )
    closest = max(rows, key=lambda row: (len(set(required) & set(row.names)), len(row.names)))
    missing = [name for name in required if name not in closest.names]
    return lacking(missing, required, closest.cells, row=closest.number)


def lacking(
    missing: Sequence[str], required: Sequence[str], headings: Iterable[str], *, row: int | None
) -> Refused:
    """Without `row`, the file is of items, and has no header."""
    shown = [quoted(heading.strip()) for heading in headings if heading.strip()]
    said = {
        "missing": ", ".join(missing),
        "required": ", ".join(required),
        "headings": ", ".join(shown[:12] + ["…"] * (len(shown) > 12)) or "–",
    }
    if row is None:
        return Refused(
            Message(
                "The items have no field named %(missing)s. The file needs %(required)s; they "
                "have %(headings)s.",
                "column_missing",
                **said,
            )
        )
    return Refused(
        Message(
            "The header has no column named %(missing)s. The file needs %(required)s; "
            "row %(row)s has %(headings)s.",
            "column_missing",
            row=row,
            **said,
        )
    )
