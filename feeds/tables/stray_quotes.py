"""Telling a cell of several lines from rows that two stray quotes have joined into one."""

from typing import NamedTuple

from catalog.text import quoted
from common.messages import Message
from feeds.tables.header import Header
from feeds.tables.records import Record

# Nobody breaks these into lines that each have the file's shape.
_ONE_LINE_COLUMNS = {"seller", "id", "title"}


class Swallowed(NamedTuple):
    message: str
    certain: bool


def find_swallowed_rows(record: Record, header: Header) -> Swallowed | None:
    separator, width = header.separator, len(header.cells)
    spaces_its_cells = f'{separator} "' in record.first_line
    for place, cell in enumerate(record.cells):
        if "\n" not in cell and "\r" not in cell:
            continue
        name = header.names[place] if place < len(header.names) else ""
        one_line = name in _ONE_LINE_COLUMNS
        lines = cell.splitlines()
        # Prose has a space after its commas.
        counts = [
            line.count(separator)
            - (0 if one_line or spaces_its_cells else line.count(f"{separator} "))
            for line in lines
        ]
        # A swallowed row reaches as far as this column, or leaves the record with surplus cells.
        needed = 0 if len(record.cells) > width else place
        # The row that opened the quote loses its further cells to it.
        if not one_line and needed and place + counts[0] + 1 < width:
            continue
        later = zip(lines[1:], counts[1:], strict=True)
        if row := next((line for line, count in later if line and count >= needed), None):
            return Swallowed(
                Message(
                    "A quotation mark in %(name)s runs over %(lines)s lines, and takes in what "
                    "looks like another row: %(row)s. If the mark belongs to the text, double it "
                    "and put the cell in quotes.",
                    "quote_swallows_rows",
                    name=quoted(name),
                    lines=len(lines),
                    row=quoted(row),
                ),
                certain=one_line and place + counts[0] + 1 >= width,
            )
    return None
