"""The one reader and the one writer of tabular files."""

from catalog.tables.reader import Row, Table, open_table, read_rows
from catalog.tables.unpacking import Source
from catalog.tables.writer import write_table

__all__ = ["Row", "Source", "Table", "open_table", "read_rows", "write_table"]
