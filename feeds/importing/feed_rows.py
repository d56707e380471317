"""The rows of a feed as an import takes them."""

from collections.abc import Iterable, Iterator

from catalog.selectors import offer_values_by_name
from catalog.text import one_line, repaired
from common.bulk import batches
from common.messages import Message
from feeds.importing.report import OfferReport
from feeds.importing.requests import Mode
from feeds.importing.rows import availability
from feeds.reading.reader import Feed
from feeds.tables import Row

TERMS = {
    "id",
    "seller",
    "price",
    "currency",
    "shipping_price",
    "delivery_days",
    *availability.COLUMNS,
}


def rows_of(feed: Feed, mode: Mode, seller: str | None) -> Iterator[Row]:
    rows = feed.rows()
    if feed.has_unnamed_variants:
        rows = _under_stored_ids(rows, seller)
    if mode is Mode.PRICES:
        rows = (
            row._replace(values={n: t for n, t in row.values.items() if n in TERMS}) for row in rows
        )
    return rows


def tell_notices(feed: Feed, mode: Mode, spared: int, report: OfferReport) -> None:
    """What is said of the whole file stands in the row of its header."""
    report.headings = feed.headings
    for header in feed.notices:
        for notice in header.doubts:
            report.warn(header.number, None, notice, header.sheet)
    if mode is Mode.PRICES and not (set(feed.columns) & TERMS) - {"id", "seller"}:
        nothing = Message(
            "No column is read as a price or stock, so nothing changes.", "column_missing"
        )
        report.warn(feed.notices[0].number, None, nothing)
    if spared:
        stay = Message(
            "Offers that were listed after the file was checked are not withdrawn: %(number)s.",
            "not_withdrawn",
            number=spared,
        )
        report.warn(feed.notices[0].number, None, stay)


def _under_stored_ids(rows: Iterable[Row], seller: str | None) -> Iterator[Row]:
    """A variant without a SKU keeps the id that it has, however its siblings come and go."""
    for batch in batches(rows, 200):
        unnamed = [
            (row, row.values.get("seller") or seller or "", *row.variant)
            for row in batch
            if row.variant
        ]
        names = [
            (owner, name)
            for _, owner, handle, options, _ in unnamed
            for name in (handle, "/".join((handle, *options)))
        ]
        stored = offer_values_by_name(names, "title", "item_group_id")
        for row, owner, handle, options, is_first in unnamed:
            if (owner, in_full := "/".join((handle, *options))) in stored:
                row.values["id"] = in_full
            elif alone := stored.get((owner, handle)):
                is_same = alone[0].endswith(one_line(repaired(f" - {' / '.join(options)}")))
                # A product that had no options becomes its first variant.
                if is_same or (is_first and not alone[1]):
                    row.values["id"] = handle
        yield from batch
