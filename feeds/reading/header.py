"""Finding the header among the first rows of a table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from catalog import limits
from feeds.reading.layouts import Layout, lay_out
from feeds.reading.platforms.known import recognise

# A sheet's name or a separator, and the first rows that it gives, each with its number.
Start = tuple[str, list[tuple[int, list[str]]]]
# Amazon's templates say in their first cell where the example ends.
_FIRST_DATA_ROW = re.compile(r"\bdataRow=([0-9]{1,2})\b")


class Wanted(NamedTuple):
    """What is known of a file before it is read."""

    # By the keys of the headings.
    mapping: Mapping[str, str]
    required: Sequence[str]
    header_row: int | None = None

    def lay_out(self, cells: Sequence[str], guessed: Mapping[str, str] | None = None) -> Layout:
        headings = list(cells[: 2 * limits.COLUMNS])
        while headings and not headings[-1].strip():
            headings.pop()
        platform, needs_title = recognise(headings, of_table=True), "title" in self.required
        return lay_out(
            headings,
            self.mapping,
            platform=platform,
            needs_title=needs_title,
            guessed=guessed or {},
        )


class Found(NamedTuple):
    where: str
    number: int
    cells: list[str]
    layout: Layout
    first_rows: list[tuple[int, list[str]]]

    @property
    def last_row(self) -> int:
        """The offers come after it."""
        stated = _FIRST_DATA_ROW.search("".join(self.first_rows[0][1]))
        return max(self.number, int(stated[1]) - 1 if stated else 0)


def choose_header(starts: Iterable[Start], wanted: Wanted) -> Found | None:
    """The first row that names what is required, or else the one most like a header."""
    best: tuple[tuple[int, ...], Found] | None = None
    for where, rows in starts:
        widths = Counter(len(cells) for _, cells in rows)
        for place, (number, cells) in enumerate(rows):
            if (
                wanted.header_row not in (None, number)
                or not (layout := wanted.lay_out(cells)).headings
            ):
                continue
            found = Found(where, number, cells, layout, rows)
            complete, known = not layout.missing(wanted.required), len(layout.fields)
            # One word such as "Code" may as well be a title above the header.
            if complete and known > 1:
                return (
                    found
                    if wanted.header_row
                    else _below_labels(found, rows[place + 1 : place + 2], wanted)
                )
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


def _below_labels(found: Found, following: list[tuple[int, list[str]]], wanted: Wanted) -> Found:
    """A template may have a row of labels for people above the names that its platform reads."""
    for number, cells in following:
        if (layout := wanted.lay_out(cells)).platform and cells != found.cells:
            return found._replace(number=number, cells=cells, layout=layout)
    return found
