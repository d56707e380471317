"""What can be looked up: a typed text, a JSON object, or the rows of a file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.utils.translation import gettext

from catalog.exports import ExportTable
from catalog.models import Seller
from catalog.sellers import clean_seller_name
from common.bulk import batches
from common.errors import Refused
from common.progress import Progress
from feeds.importing.rows.offer_rows import CleanRow, FileRules, clean_row
from feeds.importing.survey import survey_rows
from feeds.reading.objects import rows_of_objects
from feeds.reading.reader import open_feed, preview_feed
from feeds.reports import Report
from feeds.tables import Row
from feeds.uploads.mappings import load_mapping
from feeds.values import UnreadableError
from feeds.values.barcodes import read_barcode
from matcher.lookup.finding import LIKELIEST, OFFERS_AT_ONCE, Found, look_up
from matcher.review.presentation import worded

COLUMNS = ("seller", "id", "product", "probability", "title", "category", "reasons")
DECIMALS = 4
_NOBODY = "-"
_BARCODE_LENGTHS = (8, 10, 12, 13, 14)


def typed_offer(text: str) -> dict[str, str]:
    """A barcode if it can be one, and else a title."""
    try:
        digits = text.replace(" ", "").replace("-", "")
        is_barcode = len(digits) in _BARCODE_LENGTHS and bool(read_barcode(text).gtin)
    except UnreadableError:
        is_barcode = False
    return {"gtin" if is_barcode else "title": text}


def look_up_one(
    offer: Mapping[str, Any], *, seller: str | None = None, most: int = LIKELIEST
) -> Found:
    """An offer as in a JSON feed. It needs no id. Leave the seller out of a typed search, or
    a product that they already sell is less likely, as it is for a further offer of theirs.
    """
    [row] = rows_of_objects([offer])
    rules = FileRules(seller or _NOBODY, False, True, survey_rows([row]).decimal_marks, True)
    return next(
        look_up([_clean(row._replace(values={**row.values, "seller": ""}), rules)], most=most)
    )


def lookup_table(
    path: Path, *, seller: str | None, report: Report, progress: Progress
) -> ExportTable:
    """A row that cannot be looked up goes to the report."""
    seller = seller and clean_seller_name(seller)
    known = Seller.objects.filter(name=seller).first()
    mapping = load_mapping(known.pk) if known else {}

    def lines() -> Iterator[tuple[object, ...]]:
        needed = "title"
        if preview_feed(path, mapping=mapping, required=[needed]).missing:
            needed = "gtin"
            if preview_feed(path, mapping=mapping, required=[needed]).missing:
                raise Refused("The file needs a title column or a gtin column.")
        with open_feed(path, mapping=mapping, required=[needed]) as feed:
            survey = survey_rows(feed.rows())
            rules = FileRules(seller or _NOBODY, False, True, survey.decimal_marks, True)
            progress.stage("Looking up offers", survey.row_count)
            for batch in batches(feed.rows(), OFFERS_AT_ONCE):
                rows = []
                for raw in batch:
                    try:
                        rows.append(_clean(raw, rules))
                    except Refused as refusal:
                        report.reject(raw.number, raw.values.get("id"), str(refusal))
                for row, found in zip(rows, look_up(rows), strict=True):
                    yield from _lines(row, found)
                progress.advance(len(batch))

    return COLUMNS, lines()


def _clean(raw: Row, rules: FileRules) -> CleanRow:
    if raw.fault:
        raise Refused(raw.fault)
    values = {**raw.values, "id": raw.values.get("id") or str(raw.number)}
    try:
        row = clean_row(Row(raw.number, values), rules)
    except Refused:  # a price that cannot be read says nothing of the product
        row = clean_row(Row(raw.number, {**values, "price": "", "currency": ""}), rules)
    if not (row.offer.title or row.offer.gtin):
        raise Refused(next(iter(row.warnings), gettext("Give a title or a barcode to look up.")))
    return row


def _lines(row: CleanRow, found: Found) -> Iterator[tuple[object, ...]]:
    for match in found.matches:
        yield (
            *(None if row.seller == _NOBODY else row.seller, row.offer.external_id),
            *(match.record["id"], round(match.probability, DECIMALS), match.record["title"]),
            found.category and found.category["path"],
            " ".join(map(worded, match.reasons)),
        )
