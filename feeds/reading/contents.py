"""Telling a file's format from its content, and reading it as a table or as objects."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice, takewhile
from typing import IO, TYPE_CHECKING, NamedTuple, TextIO

from catalog import limits
from catalog.text import quoted
from common.errors import Refused
from feeds.reading.formats import json_files, shopify_json, syndication
from feeds.reading.header import Found, Start, choose_header
from feeds.reading.objects import Item
from feeds.tables import Row, Table
from feeds.tables.header import SEPARATORS, Header
from feeds.tables.records import first_records
from feeds.tables.unpacking import SAVE_AS_CSV, ZIP_MARK, as_text, begins_with

if TYPE_CHECKING:
    from feeds.reading.formats.workbook import Workbook

# Narrow enough to leave a title such as "[May] prices" above a header.
_JSON = re.compile(r'\{\s*["}]|\[\s*(?:[\[{"]|\]\s*$|$|(?:null|[0-9]+)\s*(?:,|\]\s*$))')
_XML = re.compile(r"<[?!]|<[\w:.-]+(?:\s+[\w:.-]+\s*=|\s*/>|\s*>\s*<)")


class Tabular(NamedTuple):
    format: str
    header: Found
    # Reads the rows with a name for each column.
    rows: Callable[[list[str]], Iterator[Row]]
    holds_typed_numbers: bool


class Itemised(NamedTuple):
    format: str
    items: Callable[[], Iterator[Item]]


def read_contents(
    file: IO[bytes], stack: ExitStack, mapping: Mapping[str, str], required: Sequence[str]
) -> Tabular | Itemised:
    if begins_with(file, ZIP_MARK):
        from feeds.reading.formats.workbook import open_workbook  # openpyxl is slow to import

        return _sheet(stack.enter_context(open_workbook(file)), mapping, required)
    text = stack.enter_context(as_text(file, encoding=syndication.declared_encoding(file)))
    start = file.read(4096).decode(text.encoding, errors="replace").lstrip("\ufeff \t\r\n")
    if _XML.match(start):
        return Itemised(syndication.xml_format(text), partial(syndication.xml_items, text))
    if start.startswith("{") and json_files.is_json_lines(text):
        return Itemised("JSON Lines", lambda: shopify_json.by_variant(json_files.line_items(text)))
    if _JSON.match(start):
        offers = json_files.find_offers(text)
        return Itemised(
            "JSON", lambda: shopify_json.by_variant(json_files.document_items(text, offers))
        )
    table = _delimited(text, mapping, required)
    if table.header.layout.missing(required):
        if "\0" in start:
            raise Refused(f"The file is not text, or is UTF-16 without its mark. {SAVE_AS_CSV}")
        if start.startswith(("{", "[")) and len(table.header.layout.fields) < 2:
            raise Refused("The file begins like JSON, but its names are not in double quotes.")
    return table


def _delimited(text: TextIO, mapping: Mapping[str, str], required: Sequence[str]) -> Tabular:
    damage: list[Refused] = []

    def start(separator: str) -> Start:
        records = first_records(text, separator, damage)
        return separator, [(each.number, each.cells[: 2 * limits.COLUMNS]) for each in records]

    found = choose_header(map(start, SEPARATORS), mapping, required)
    if found is None:
        raise damage[0] if damage else Refused("The file is empty.")
    header = partial(Header, found.where, found.number, found.cells)
    kind = "Tab-separated text" if found.where == "\t" else "CSV"
    return Tabular(kind, found, lambda names: Table(text, header(names)).rows(), False)


def _sheet(workbook: "Workbook", mapping: Mapping[str, str], required: Sequence[str]) -> Tabular:
    def start(sheet: str) -> Start:
        rows = islice(workbook.rows(sheet), limits.ROWS_ABOVE_HEADER + 1)
        return sheet, list(takewhile(lambda row: row[0] <= limits.ROWS_ABOVE_HEADER + 1, rows))

    found = choose_header(map(start, workbook.sheets), mapping, required)
    if found is None:
        raise Refused("The file is empty.")
    sheets = list(workbook.sheets)
    unread = []
    for sheet in sheets[sheets.index(found.where) + 1 :]:
        # A limit that a sheet of notes passes is no reason to refuse the offers.
        with suppress(Refused):
            other = choose_header([start(sheet)], mapping, required)
            if other and not other.layout.missing(required):
                unread.append(quoted(workbook.sheets[sheet]))
    warning = unread and (
        f"Only the sheet {quoted(workbook.sheets[found.where])} was read. "
        f"Send the offers in {', '.join(unread)} as files of their own."
    )
    return Tabular(
        "Excel workbook", found, partial(_sheet_rows, workbook, found, warning or None), True
    )


def _sheet_rows(
    workbook: "Workbook", header: Found, warning: str | None, names: list[str]
) -> Iterator[Row]:
    for number, cells in workbook.rows(header.where):
        if number <= header.number or not cells or cells == header.cells:
            continue
        fault = "The row has more cells than the header." if len(cells) > len(names) else None
        values = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        values.pop("", None)
        yield Row(number, values, fault, warning)
        warning = warning if fault else None
