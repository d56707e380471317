from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from catalog import limits
from common.messages import Message
from feeds.tables import refusals
from feeds.tables.formulas import restore
from feeds.tables.header import Header, find_header
from feeds.tables.records import Record, read_records
from feeds.tables.stray_quotes import find_swallowed_rows
from feeds.tables.unpacking import Source, as_text, open_unpacked

# Old DOS programs end a file with Ctrl-Z.
_END_OF_FILE = ["\x1a"]


class Row(NamedTuple):
    # The file's first row is 1.
    number: int
    # Every named column, trimmed; "" for an empty cell. Safe to use in a query.
    values: dict[str, str]
    # Why the row's values cannot be trusted.
    fault: str | None = None
    # What may be wrong with it, and may as well be meant.
    doubts: tuple[str, ...] = ()
    # The rest is for files of offers. The sheet is named only where several are read.
    sheet: str = ""
    # The start and end of a sale yet to come: Unix seconds, and the price.
    later_prices: tuple[tuple[int, str], ...] = ()
    # A sale price that came without the regular one.
    lone_sale: str = ""
    # Columns that this kind of file does not speak of, which a stored offer keeps.
    unsaid: tuple[str, ...] = ()
    # Of a variant without a SKU: its product's handle, its options, and whether it is the first.
    variant: tuple[str, tuple[str, ...], bool] | None = None

    def doubting(self, doubt: str | None) -> "Row":
        return self._replace(doubts=(*self.doubts, doubt)) if doubt else self


class Table:
    """An open file whose rows can be read more than once."""

    def __init__(self, text: TextIO, header: Header) -> None:
        self._text = text
        self._header = header

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything. Raises Refused on reaching damage or a limit."""
        header = self._header
        for record in read_records(self._text, header.separator, width=len(header.cells)):
            if record.number > header.number + limits.ROWS:
                raise refusals.too_many_rows()
            # Joined files repeat their header.
            if record.number <= header.number or record.cells in (header.cells, _END_OF_FILE):
                continue
            if (content := "".join(record.cells)).strip():
                yield self._row(record, content)

    def _row(self, record: Record, content: str) -> Row:
        names = self._header.names
        cells = [cell.strip() for cell in record.cells]
        fault: str | None = None
        several_lines = "\n" in content or "\r" in content
        swallowed = find_swallowed_rows(record, self._header) if several_lines else None
        if "\0" in content:
            cells = [cell.replace("\0", "\ufffd") for cell in cells]
            fault = Message("The row holds a NUL character.", "nul_character")
        elif any(cells[len(names) :]):
            fault = Message(
                "The row has more cells than the header. A value that holds %(separator)s "
                "needs quotes around it.",
                "surplus_cells",
                separator=repr(self._header.separator),
            )
        elif len(cells) < len(names) and not record.ends_with_line_break:
            fault = Message("The file ends in the middle of this row.", "row_cut_short")
        if swallowed and (swallowed.certain or fault):
            fault, swallowed = swallowed.message, None
        if "'" in content or '="' in content:
            cells = [restore(cell) for cell in cells]
        cells += [""] * (len(names) - len(cells))
        values = dict(zip(names, cells, strict=False))
        values.pop("", None)
        return Row(record.number, values, fault, (swallowed.message,) if swallowed else ())


@contextmanager
def open_table(
    source: Source, *, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Table]:
    """Open delimited text. Required and optional columns are found however they are spaced."""
    with open_unpacked(source) as copy:
        text = as_text(copy)
        yield Table(text, find_header(text, required=required, optional=optional))


def read_rows(
    source: Source, *, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The rows of a file. Refused may come after some rows, so store them in a transaction.

    A doubt is a fault here: only files of offers hold prose.
    """
    with open_table(source, required=required, optional=optional) as table:
        for row in table.rows():
            yield row._replace(fault=row.fault or row.doubts[0]) if row.doubts else row
