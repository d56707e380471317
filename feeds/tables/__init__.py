"""The one reader and the one writer of tabular files."""

from feeds.tables.reader import Row, Table, open_table, read_rows
from feeds.tables.unpacking import Source
from feeds.tables.writer import write_table

__all__ = ["Row", "Source", "Table", "open_table", "read_rows", "write_table"]
