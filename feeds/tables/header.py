"""Finding the header, and with it the separator: the first row that names the needed columns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from catalog import limits
from catalog.text import column_name, quoted
from common.errors import Refused
from feeds.tables.records import first_records
from feeds.tables.unpacking import SAVE_AS_CSV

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
        raise Refused(f"The file has more than {limits.COLUMNS} columns.")
    for name, count in Counter(filter(None, header.names)).items():
        if count > 1:
            raise Refused(f"The header names {quoted(name)} twice. Rename one of them.")
        if len(name) > limits.NAME_LENGTH or "\0" in name:
            raise Refused(
                f"The heading {quoted(name)} must be plain text of at most "
                f"{limits.NAME_LENGTH} characters."
            )
    return header


def _why_none(rows: Sequence[Header], required: Sequence[str], damage: list[Refused]) -> Refused:
    rows = [row for row in rows if row.names]
    if not rows:
        return damage[0] if damage else Refused("The file is empty.")
    if any("\0" in name for name in rows[0].names):
        return Refused(f"The file is not text, or is UTF-16 without its mark. {SAVE_AS_CSV}")
    if kind := _OTHER_FORMATS.get(rows[0].names[0][:1]):
        return Refused(f"The file is {kind}, not delimited text. {SAVE_AS_CSV}")
    closest = max(rows, key=lambda row: (len(set(required) & set(row.names)), len(row.names)))
    missing = [name for name in required if name not in closest.names]
    headings = [quoted(cell.strip()) for cell in closest.cells if cell.strip()]
    return Refused(
        f"The header has no column named {' or '.join(missing)}. The file needs the columns "
        f"{', '.join(required)}; row {closest.number} has {', '.join(headings[:12])}"
        + (" and more." if headings[12:] else ".")
    )
