from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from typing import NamedTuple

from catalog.text import one_line
from common.errors import Refused
from common.messages import Message, sentences
from feeds.reading.contents import Itemised, Tabular, read_contents
from feeds.reading.fields import FIELDS, heading_key
from feeds.reading.finishing import is_google_text
from feeds.reading.guessing import Column
from feeds.reading.header import Wanted
from feeds.reading.mapping import check_mapping
from feeds.reading.parts import Part, part_of_items, part_of_sheet
from feeds.reading.platforms.products import Products, Rows
from feeds.reading.replay import Replay
from feeds.tables import Row, Source
from feeds.tables.header import lacking
from feeds.tables.unpacking import open_unpacked

_REQUIRED = ("id", "title")
_SAMPLES = 3
_SAMPLE_LENGTH = 120
_NET_PRICES = Message(
    "The prices are without tax, as the file gives no others.", "price_without_tax"
)


class Feed(NamedTuple):
    format: str
    # Our names. Those of JSON and XML are the ones that the first items have.
    columns: list[str]
    # Reads from the start each time. Raises Refused on reaching damage or a limit.
    rows: Rows
    # What the seller is told of the whole file, each as a doubt of its header.
    notices: list[Row]
    # By our name, what the seller calls it.
    headings: dict[str, str]
    # The cells of a workbook's sheets that are not read.
    other_cells: Callable[[], Iterable[str]]
    # Whether a row may have a `variant`.
    has_unnamed_variants: bool


class Preview(NamedTuple):
    format: str
    columns: list[Column]
    # The required fields that no column gives.
    missing: list[str]
    # The headings that a notice asks about.
    doubted: set[str]
    # Of a table: the header's row, and the rows that it could be.
    header_row: int | None
    first_rows: list[tuple[int, list[str]]]


@contextmanager
def open_feed(
    source: Source,
    *,
    mapping: Mapping[str, str] | None = None,
    required: Sequence[str] = _REQUIRED,
    header_row: int | None = None,
) -> Iterator[Feed]:
    """Open a file of offers in any format. Its rows come with our names for their values."""
    wanted = Wanted(_by_key(mapping), required, header_row)
    with open_unpacked(source) as file, ExitStack() as stack:
        contents = read_contents(file, stack, wanted)
        parts = _parts(contents, wanted)
        is_slow = not isinstance(contents, Tabular) or contents.is_workbook
        readers, notices = [], []
        for part in parts:
            _check(part, required)
            rows, said = _rows_of(part, stack, is_slow=is_slow)
            readers.append(rows)
            notices.append(Row(part.header.number if part.header else 1, {}, None, tuple(said)))
        if isinstance(contents, Tabular):
            notices = [
                n._replace(sheet=s.name) for n, s in zip(notices, contents.sheets, strict=True)
            ]
            notices.insert(0, Row(notices[0].number, {}, None, tuple(contents.notices)))
        yield Feed(
            _format(contents, parts[0]),
            list(dict.fromkeys(name for part in parts for name in part.names)),
            lambda: chain.from_iterable(rows() for rows in readers),
            notices,
            _headings(parts),
            contents.other_cells if isinstance(contents, Tabular) else tuple,
            any(part.platform or not part.header for part in parts),
        )


def preview_feed(
    source: Source,
    *,
    mapping: Mapping[str, str] | None = None,
    required: Sequence[str] = _REQUIRED,
    header_row: int | None = None,
) -> Preview:
    """How the columns at the start of a file are understood."""
    wanted = Wanted(_by_key(mapping), required, header_row)
    with open_unpacked(source, start_only=True) as file, ExitStack() as stack:
        contents = read_contents(file, stack, wanted)
        first, *further = parts = _parts(contents, wanted)
    known = {column.heading for column in first.columns}
    more = {c.heading: c for part in further for c in part.columns if c.heading not in known}
    return Preview(
        _format(contents, first),
        [*map(_shortened, [*first.columns, *more.values()])],
        first.missing,
        {heading for part in parts for heading in part.guesses.doubted},
        first.header.number if first.header else None,
        first.header.first_rows if first.header else [],
    )


def _by_key(mapping: Mapping[str, str] | None) -> dict[str, str]:
    return {heading_key(key): target for key, target in check_mapping(mapping or {}).items()}


def _parts(contents: Tabular | Itemised, wanted: Wanted) -> list[Part]:
    if isinstance(contents, Itemised):
        return [part_of_items(contents, wanted)]
    return [
        part_of_sheet(each, wanted, is_workbook=contents.is_workbook) for each in contents.sheets
    ]


def _format(contents: Tabular | Itemised, first: Part) -> str:
    if first.platform:
        return first.platform.format
    is_text = isinstance(contents, Tabular) and not contents.is_workbook
    is_google = is_text and first.header and is_google_text(first.header.layout)
    return Message("Google Merchant text") if is_google else contents.format


def _check(part: Part, required: Sequence[str]) -> None:
    if part.platform and part.platform.only_updates and "title" in required:
        raise Refused(part.platform.only_updates)
    if part.missing:
        headings = (column.heading for column in part.columns)
        refusal = lacking(
            part.missing, required, headings, row=part.header.number if part.header else None
        )
        raise Refused(sentences(str(refusal), Message("Rename a heading, or map it.")))
    if part.header:
        part.header.layout.check()


def _rows_of(part: Part, stack: ExitStack, *, is_slow: bool) -> tuple[Rows, list[str]]:
    rows, notices = part.read, [*part.guesses.notices, *[_NET_PRICES] * part.has_only_net_prices]
    if platform := part.platform:

        def tidied() -> Iterator[Row]:
            for row in part.read():
                platform.tidy(row.values)
                yield row

        products = stack.enter_context(closing(Products()))
        rows, more = platform.arrange(Replay(tidied, stack).rows, products)
        notices += more

    def finished() -> Iterator[Row]:
        return map(part.finish, rows()) if part.finish else rows()

    return Replay(finished, stack).rows if is_slow or platform else finished, notices


def _headings(parts: Sequence[Part]) -> dict[str, str]:
    named: dict[str, dict[str, None]] = {}
    for heading, field, _ in (column for part in parts for column in part.columns):
        if field in FIELDS:
            named.setdefault("availability" if field == "stock" else field, {})[heading] = None
    return {field: " / ".join(list(headings)[:3]) for field, headings in named.items()}


def _shortened(column: Column) -> Column:
    samples = dict.fromkeys(one_line(text[:_SAMPLE_LENGTH]) for text in column.samples)
    return column._replace(samples=list(filter(None, samples))[:_SAMPLES])
