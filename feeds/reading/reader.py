import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from django.utils import timezone

from catalog import limits
from catalog.text import one_line
from common.errors import Refused
from feeds.reading.contents import Itemised, Tabular, read_contents
from feeds.reading.fields import heading_key
from feeds.reading.finishing import finish, finished_columns, is_google_text, needs_finishing
from feeds.reading.header import lacking
from feeds.reading.mapping import check_mapping
from feeds.reading.objects import ObjectReader
from feeds.reading.platforms.product_rows import Products
from feeds.tables import Row, Source
from feeds.tables.unpacking import open_unpacked

_REQUIRED = ("id", "title")
_ROWS_LOOKED_AT = 200
_SAMPLES = 3
_SAMPLE_LENGTH = 120
_REPLAYED_AT_ONCE = 20


class Feed(NamedTuple):
    format: str
    # Our names. Those of JSON and XML are the ones that the first items have.
    columns: list[str]
    # Reads from the start each time. Raises Refused on reaching damage or a limit.
    rows: Callable[[], Iterator[Row]]


class Column(NamedTuple):
    heading: str
    # One of FIELDS, or ATTRIBUTE or IGNORE.
    field: str
    samples: list[str]


class Preview(NamedTuple):
    format: str
    columns: list[Column]
    # The required fields that no column gives.
    missing: list[str]


@contextmanager
def open_feed(
    source: Source, *, mapping: Mapping[str, str] | None = None, required: Sequence[str] = _REQUIRED
) -> Iterator[Feed]:
    """Open a file of offers in any format. Its rows come with our names for their values."""
    by_key = _by_key(mapping)
    with open_unpacked(source) as file, ExitStack() as stack:
        contents = read_contents(file, stack, by_key, required)
        if isinstance(contents, Tabular):
            feed = _feed_of_table(contents, required, stack)
            is_slow = contents.holds_typed_numbers or bool(contents.header.layout.platform)
        else:
            feed, is_slow = _feed_of_items(contents, required, ObjectReader(by_key)), True
        yield feed._replace(rows=Replay(feed.rows, stack).rows) if is_slow else feed


def preview_feed(
    source: Source, *, mapping: Mapping[str, str] | None = None, required: Sequence[str] = _REQUIRED
) -> Preview:
    """How the columns at the start of a file are understood."""
    by_key = _by_key(mapping)
    with open_unpacked(source, start_only=True) as file, ExitStack() as stack:
        contents = read_contents(file, stack, by_key, required)
        if isinstance(contents, Tabular):
            return _preview_of_table(contents, required)
        return _preview_of_items(contents, required, ObjectReader(by_key))[0]


def _by_key(mapping: Mapping[str, str] | None) -> dict[str, str]:
    return {heading_key(key): target for key, target in check_mapping(mapping or {}).items()}


def _format(table: Tabular) -> str:
    layout = table.header.layout
    if layout.platform:
        return layout.platform.format
    is_google = is_google_text(layout) and not table.holds_typed_numbers
    return "Google Merchant text" if is_google else table.format


def _feed_of_table(table: Tabular, required: Sequence[str], stack: ExitStack) -> Feed:
    layout = table.header.layout
    if layout.platform and layout.platform.only_updates and "title" in required:
        raise Refused(layout.platform.only_updates)
    if missing := layout.missing(required):
        raise lacking(missing, required, layout.headings, row=table.header.number)
    layout.check()
    now, google_text = timezone.now(), is_google_text(layout)
    if platform := layout.platform:
        products = stack.enter_context(closing(Products()))
        platform.survey(table.rows(layout.names), products)

    def rows() -> Iterator[Row]:
        read = table.rows(layout.names)
        if platform:
            read = platform.offers(read, products)
        elif not table.holds_typed_numbers and not needs_finishing(layout):
            return read
        return (finish(row, now, currency=layout.currency, google_text=google_text) for row in read)

    return Feed(_format(table), finished_columns(layout), rows)


def _feed_of_items(contents: Itemised, required: Sequence[str], reader: ObjectReader) -> Feed:
    preview, columns = _preview_of_items(contents, required, reader)
    if preview.missing:
        raise lacking(preview.missing, required, (c.heading for c in preview.columns), row=None)
    return Feed(contents.format, columns, lambda: reader.rows(contents.items()))


def _preview_of_table(table: Tabular, required: Sequence[str]) -> Preview:
    layout = table.header.layout
    columns = {
        str(place): Column(one_line(heading.replace("\0", "")), layout.targets[place], [])
        for place, heading in enumerate(layout.headings)
    }
    # Damage further down is for the import to report.
    with suppress(Refused):
        for row in islice(table.rows(list(columns)), _ROWS_LOOKED_AT):
            for place, text in row.values.items():
                _add_sample(columns[place], text)
    named = [column for column in columns.values() if column.heading]
    return Preview(_format(table), named, layout.missing(required))


def _preview_of_items(
    contents: Itemised, required: Sequence[str], reader: ObjectReader
) -> tuple[Preview, list[str]]:
    columns: dict[str, Column] = {}
    names: dict[str, None] = {}
    try:
        for item in islice(contents.items(), _ROWS_LOOKED_AT):
            with suppress(Refused):
                layout, texts = reader.columns(item)
                names |= dict.fromkeys(finished_columns(layout))
                for heading, field, text in zip(
                    layout.headings, layout.targets, texts, strict=True
                ):
                    if heading in columns or len(columns) < limits.COLUMNS:
                        _add_sample(columns.setdefault(heading, Column(heading, field, [])), text)
    except Refused:
        if not columns:
            raise
    missing = [name for name in required if columns and name not in names]
    return Preview(contents.format, list(columns.values()), missing), list(names)


def _add_sample(column: Column, text: str) -> None:
    sample = one_line(text[:_SAMPLE_LENGTH])
    if sample and len(column.samples) < _SAMPLES and sample not in column.samples:
        column.samples.append(sample)


class Replay:
    """An import reads its rows twice. Formats that are slow to parse are parsed once."""

    def __init__(self, read: Callable[[], Iterator[Row]], stack: ExitStack) -> None:
        self._read = read
        self._stack = stack
        self._kept: IO[bytes] | None = None

    def rows(self) -> Iterator[Row]:
        return self._replay(self._kept) if self._kept else self._record()

    def _record(self) -> Iterator[Row]:
        file = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
        rows = self._read()
        while batch := list(islice(rows, _REPLAYED_AT_ONCE)):
            pickle.dump(batch, file)
            yield from batch
        pickle.dump([], file)
        self._kept = file

    def _replay(self, file: IO[bytes]) -> Iterator[Row]:
        file.seek(0)
        # The file has no name, and holds only what was written above.
        while batch := pickle.load(file):
            yield from batch
