"""Working out how to read one sheet, or a file of items, from its headings and first values."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from django.utils import timezone

from catalog import limits
from catalog.text import one_line
from common.errors import Refused
from feeds.reading.contents import Itemised, Sheet
from feeds.reading.fields import ATTRIBUTE
from feeds.reading.finishing import (
    fill_gaps,
    finish,
    finished_columns,
    is_google_text,
    needs_finishing,
)
from feeds.reading.guessing import Column, Guesses, guess
from feeds.reading.header import Found, Wanted
from feeds.reading.layouts import lay_out
from feeds.reading.objects import Item, ObjectReader
from feeds.reading.platforms.known import recognise
from feeds.reading.platforms.platform import Platform
from feeds.tables import Row

# Text is quick to read, and a column may have its first value far down.
_ROWS_LOOKED_AT, _LINES_LOOKED_AT = 200, 2_000
_SAMPLES = 50
_SAMPLE_LENGTH = 500


class Part(NamedTuple):
    header: Found | None
    platform: Platform | None
    columns: list[Column]
    # Our names. Those of JSON and XML are the ones that the first items have.
    names: list[str]
    missing: list[str]
    guesses: Guesses
    has_only_net_prices: bool
    # A platform arranges the rows between these two steps.
    read: Callable[[], Iterator[Row]]
    finish: Callable[[Row], Row] | None


def part_of_sheet(sheet: Sheet, wanted: Wanted, *, is_workbook: bool) -> Part:
    layout = sheet.header.layout
    samples: dict[str, list[str]] = {str(place): [] for place in range(len(layout.names))}
    # Damage further down is for the import to report.
    with suppress(Refused):
        for row in islice(
            sheet.rows(list(samples)), _ROWS_LOOKED_AT if is_workbook else _LINES_LOOKED_AT
        ):
            for place, text in row.values.items():
                _add_sample(samples[place], text)
    headings = [one_line(heading.replace("\0", "")) for heading in layout.headings]
    columns = [*map(Column, headings, layout.targets, samples.values())]
    # A platform's own columns are no guesswork.
    unclaimed = [
        c
        for c, name in zip(columns, layout.names, strict=True)
        if c.heading and not (name.isupper() and c.field == ATTRIBUTE)
    ]
    is_only_stock = layout.platform and layout.platform.only_updates
    guesses = guess([] if is_only_stock else unclaimed, wanted.mapping)
    layout = wanted.lay_out(sheet.header.cells, guesses.names)

    def read() -> Iterator[Row]:
        rows = sheet.rows(layout.names)
        return (fill_gaps(row, layout) for row in rows) if layout.spares else rows

    return Part(
        sheet.header._replace(layout=layout),
        layout.platform,
        [each for each in map(Column, headings, layout.targets, samples.values()) if each.heading],
        finished_columns(layout),
        layout.missing(wanted.required),
        guesses,
        "NET_PRICE" in layout.names and "price" not in layout.names,
        read,
        partial(finish, layout=layout, now=timezone.now(), google_text=is_google_text(layout))
        if is_workbook or needs_finishing(layout)
        else None,
    )


def part_of_items(contents: Itemised, wanted: Wanted) -> Part:
    items: list[Item] = []
    try:
        items.extend(islice(contents.items(), _ROWS_LOOKED_AT))
    except Refused:
        if not items:
            raise
    first = next((item.content for item in items if isinstance(item.content, dict)), ())
    platform = recognise(first, of_table=False)

    def look(reader: ObjectReader) -> tuple[list[Column], list[str]]:
        columns: dict[str, Column] = {}
        names: dict[str, None] = {}
        for item in items:
            with suppress(Refused):
                layout, texts = reader.columns(item)
                names |= dict.fromkeys(finished_columns(layout))
                for heading, field, text in zip(
                    layout.headings, layout.targets, texts, strict=True
                ):
                    if heading in columns or len(columns) < limits.COLUMNS:
                        _add_sample(
                            columns.setdefault(heading, Column(heading, field, [])).samples, text
                        )
        return list(columns.values()), list(names)

    columns, names = look(reader := ObjectReader(wanted.mapping, platform))
    if (guesses := guess(columns, wanted.mapping)).names:
        columns, names = look(reader := ObjectReader(wanted.mapping, platform, guesses.names))
    return Part(
        None,
        platform,
        columns,
        names,
        [name for name in wanted.required if columns and name not in names],
        guesses,
        False,
        lambda: reader.rows(contents.items()),
        partial(finish, layout=lay_out([], {}), now=timezone.now()) if platform else None,
    )


def _add_sample(samples: list[str], text: str) -> None:
    if text and len(samples) < _SAMPLES:
        samples.append(text[:_SAMPLE_LENGTH])
