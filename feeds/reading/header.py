"""Finding the header among the first rows of a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from catalog import limits
from catalog.text import quoted
from common.errors import Refused
from feeds.reading.layouts import Layout, lay_out

# A sheet's name or a separator, and the first rows that it gives, each with its number.
Start = tuple[str, list[tuple[int, list[str]]]]


class Found(NamedTuple):
    where: str
    number: int
    cells: list[str]
    layout: Layout


def choose_header(
    starts: Iterable[Start], mapping: Mapping[str, str], required: Sequence[str]
) -> Found | None:
    """The first row that names what is required, or else the one most like a header."""
    best: tuple[tuple[int, ...], Found] | None = None
    for where, rows in starts:
        widths = Counter(len(cells) for _, cells in rows)
        for number, cells in rows:
            layout = lay_out(cells, mapping, of_table=True, needs_title="title" in required)
            if not layout.headings:
                continue
            found = Found(where, number, cells, layout)
            complete, known = not layout.missing(required), len(layout.fields)
            # One word such as "Code" may as well be a title above the header.
            if complete and known > 1:
                return found
            words = sum(any(map(str.isalpha, cell)) for cell in cells[: limits.COLUMNS])
            usual = words > 1 and 2 * widths[len(cells)] >= max(widths.values())
            score = (
                complete,
                known if usual or known > 1 else 0,
                usual * widths[len(cells)],
                words,
            )
            if best is None or score > best[0]:
                best = score, found
    return best[1] if best else None


def lacking(
    missing: Sequence[str], required: Sequence[str], headings: Iterable[str], *, row: int | None
) -> Refused:
    shown = [quoted(heading.strip()) for heading in headings if heading.strip()]
    return Refused(
        ("The header has no column" if row else "The items have no field")
        + f" named {' or '.join(missing)}. The file needs {', '.join(required)}; "
        + (f"row {row} has " if row else "they have ")
        + (", ".join(shown[:12]) or "none")
        + (" and more." if shown[12:] else ".")
        + " Rename a heading, or map it."
    )
