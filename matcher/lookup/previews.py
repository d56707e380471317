"""Tells an upload's preview which of its rows would join products."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from feeds.importing.report import Joining
from feeds.importing.rows.offer_rows import CleanRow
from matcher.lookup.finding import NotMatchedYet, look_up


def likely_products(rows: Sequence[CleanRow]) -> Iterator[Joining]:
    with suppress(NotMatchedYet):
        for row, found in zip(rows, look_up(rows, reasons=False), strict=True):
            if match := found.likely:
                yield {
                    "id": row.offer.external_id,
                    "title": row.offer.title,
                    "product": match.record["id"],
                    "product_title": match.record["title"],
                    "probability": round(match.probability, 4),
                }
