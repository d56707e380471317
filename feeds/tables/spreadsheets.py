"""CSV that a spreadsheet in the reader's language opens with a double click."""

import csv
import io
from collections.abc import Iterable, Sequence

from django.utils.formats import get_format

from feeds.tables.formulas import neutralise


def spreadsheet_lines(rows: Iterable[Sequence[object]], *, is_start: bool = False) -> bytes:
    text = io.StringIO()
    # Where the comma is the decimal mark, Excel parts cells with semicolons.
    writer = csv.writer(text, delimiter=";" if get_format("DECIMAL_SEPARATOR") == "," else ",")
    writer.writerows([neutralise(c) if isinstance(c, str) else c for c in row] for row in rows)
    # Without the byte-order mark, it misreads accents.
    return text.getvalue().encode("utf-8-sig" if is_start else "utf-8", "replace")
