"""Telling a file's format from its content, and reading it as a table or as objects."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import islice, takewhile
from typing import IO, TYPE_CHECKING, NamedTuple, TextIO

from catalog import limits
from catalog.text import quoted
from common.errors import Refused
from common.messages import Message
from feeds.reading.fields import names_a_cost
from feeds.reading.formats import json_files, shopify_json, syndication
from feeds.reading.header import Found, Start, Wanted, choose_header
from feeds.reading.objects import Item
from feeds.tables import Row, Table
from feeds.tables.header import SEPARATORS, Header
from feeds.tables.records import first_records
from feeds.tables.unpacking import EMPTY, NOT_TEXT, ZIP_MARK, as_text, begins_with

if TYPE_CHECKING:
    from feeds.reading.formats.workbook import Workbook

# Narrow enough to leave a title such as "[May] prices" above a header.
_JSON = re.compile(r'\{\s*["}]|\[\s*(?:[\[{"]|\]\s*$|$|(?:null|[0-9]+)\s*(?:,|\]\s*$))')
_XML = re.compile(r"<[?!]|<[\w:.-]+(?:\s+[\w:.-]+\s*=|\s*/>|\s*>\s*<)")
_WEB_PAGE = re.compile(r"<(?:!doctype )?html\b", re.IGNORECASE)
# A template's sample rows are no offers.
_EXAMPLES = re.compile(r"exampl|exempl|ejempl|beispiel|instru[cç]", re.IGNORECASE)


class Sheet(NamedTuple):
    """A workbook's sheet, or all of a delimited text."""

    # Empty unless several are read.
    name: str
    header: Found
    # Reads the rows with a name for each column.
    rows: Callable[[list[str]], Iterator[Row]]


class Tabular(NamedTuple):
    format: str
    sheets: list[Sheet]
    is_workbook: bool = False
    notices: Sequence[str] = ()
    # The cells of the sheets that are not read.
    other_cells: Callable[[], Iterable[str]] = tuple


class Itemised(NamedTuple):
    format: str
    items: Callable[[], Iterator[Item]]


def read_contents(file: IO[bytes], stack: ExitStack, wanted: Wanted) -> Tabular | Itemised:
    if begins_with(file, ZIP_MARK):
        from feeds.reading.formats.workbook import open_workbook  # openpyxl is slow to import

        return _sheets(stack.enter_context(open_workbook(file)), wanted)
    text = stack.enter_context(as_text(file, encoding=syndication.declared_encoding(file)))
    start = file.read(4096).decode(text.encoding, errors="replace").lstrip("\ufeff \t\r\n")
    if _WEB_PAGE.match(start):
        raise Refused(
            Message("This is a web page, such as a sign-in form, not a file of offers.", "web_page")
        )
    if _XML.match(start):
        return Itemised(syndication.xml_format(text), partial(syndication.xml_items, text))
    if start.startswith("{") and json_files.is_json_lines(text):
        return Itemised("JSON Lines", lambda: shopify_json.by_variant(json_files.line_items(text)))
    if _JSON.match(start):
        offers = json_files.find_offers(text)
        return Itemised(
            "JSON", lambda: shopify_json.by_variant(json_files.document_items(text, offers))
        )
    table = _delimited(text, wanted)
    if (layout := table.sheets[0].header.layout).missing(wanted.required):
        if "\0" in start:
            raise Refused(NOT_TEXT)
        if start.startswith(("{", "[")) and len(layout.fields) < 2:
            raise Refused(
                Message(
                    "The file begins like JSON, but its names are not in double quotes.",
                    "json_damaged",
                )
            )
    return table


def _delimited(text: TextIO, wanted: Wanted) -> Tabular:
    damage: list[Refused] = []

    def start(separator: str) -> Start:
        records = first_records(text, separator, damage)
        return separator, [(each.number, each.cells[: 2 * limits.COLUMNS]) for each in records]

    found = choose_header(map(start, SEPARATORS), wanted)
    if found is None:
        raise damage[0] if damage else _no_header(wanted)
    header = partial(Header, found.where, found.last_row, found.cells)
    kind = Message("Tab-separated text") if found.where == "\t" else "CSV"
    return Tabular(kind, [Sheet("", found, lambda names: Table(text, header(names)).rows())])


def _sheets(workbook: "Workbook", wanted: Wanted) -> Tabular:
    @cache
    def start(part: str) -> Start:
        rows = islice(workbook.rows(part), limits.ROWS_ABOVE_HEADER + 1)
        return part, list(takewhile(lambda row: row[0] <= limits.ROWS_ABOVE_HEADER + 1, rows))

    def other_cells() -> Iterator[str]:
        for part in workbook.sheets.keys() - {header.where for header in headers}:
            with suppress(Refused):
                yield from (cell for _, cells in workbook.rows(part) for cell in cells)

    parts = [
        part
        for part, name in workbook.sheets.items()
        if not (_EXAMPLES.search(name) or names_a_cost(name))
    ]
    first = choose_header(map(start, parts), wanted) if parts else None
    if first is None or first.layout.missing(wanted.required):
        first = choose_header(map(start, workbook.sheets), wanted)
    if first is None:
        raise _no_header(wanted)
    headers, unread = [first], []
    for part in workbook.sheets if not first.layout.missing(wanted.required) else ():
        # A limit that a sheet of notes passes is no reason to refuse the offers.
        with suppress(Refused):
            other = part != first.where and choose_header(
                [start(part)], wanted._replace(header_row=None)
            )
            if not other or len(other.layout.fields) < 2:
                continue
            if part in parts and not other.layout.missing(wanted.required):
                headers.append(other)
            else:
                unread.append(quoted(workbook.sheets[part]))
    names = [workbook.sheets[header.where] if headers[1:] else "" for header in headers]
    notices = []
    if headers[1:]:
        read = ", ".join(map(quoted, names))
        notices.append(
            Message("Offers are read from the sheets %(names)s.", "several_sheets", names=read)
        )
    if unread:
        notices.append(
            Message(
                "These sheets are not read, being of examples or costs, or lacking an id or "
                "title: %(names)s.",
                "sheets_unread",
                names=", ".join(unread),
            )
        )
    sheets = [
        Sheet(name, header, partial(_sheet_rows, workbook, name, header))
        for name, header in zip(names, headers, strict=True)
    ]
    return Tabular(Message("Excel workbook"), sheets, True, notices, other_cells)


def _sheet_rows(workbook: "Workbook", sheet: str, header: Found, names: list[str]) -> Iterator[Row]:
    last = header.last_row
    for number, cells in workbook.rows(header.where):
        if number <= last or not cells or cells == header.cells:
            continue
        fault = (
            Message("The row has more cells than the header.", "surplus_cells")
            if len(cells) > len(names)
            else None
        )
        values = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        values.pop("", None)
        yield Row(number, values, fault, sheet=sheet)


def _no_header(wanted: Wanted) -> Refused:
    if wanted.header_row:
        return Refused(
            Message(
                "Row %(row)s is empty, and cannot be the header.",
                "column_missing",
                row=wanted.header_row,
            )
        )
    return Refused(EMPTY)
