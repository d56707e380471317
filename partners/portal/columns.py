"""How a kept file's columns are read, and what its seller chooses instead."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, BinaryIO, cast

from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy

from catalog.attributes.names import USUAL_NAMES, plain_name
from catalog.text import one_line
from common.errors import Refused
from feeds.importing.feed_rows import rows_of
from feeds.importing.requests import Mode
from feeds.importing.rows import availability
from feeds.importing.rows.offer_rows import FileRules, clean_row
from feeds.importing.survey import survey_rows
from feeds.models import Upload
from feeds.reading.fields import ATTRIBUTE, FIELDS, IGNORE, heading_key
from feeds.reading.reader import Preview, open_feed
from feeds.tables import Row
from feeds.tables.unpacking import open_unpacked
from feeds.uploads.mappings import load_mapping, mapping_of, owner_of, preview_upload

FIRST_ROWS = 5
HEADER_CHOICES = 10
# Enough to tell how the file writes its prices.
SURVEYED_ROWS = 200
_SHOWN = ("id", "title", "price", "currency", "availability", "brand", "gtin", "product_type")
_TARGETS = {
    **FIELDS,
    ATTRIBUTE: gettext_lazy("Keep as a detail"),
    IGNORE: gettext_lazy("Leave out"),
}


@dataclass(frozen=True)
class Sheet:
    preview: Preview
    missing: list[str]
    # The headings that no field is read from, though their values are kept.
    unknown: list[str]
    # The rows that could be the header, each with its first cells.
    header_choices: list[tuple[int, str]]
    targets: dict[str, str]
    has_saved_choices: bool
    headings: list[str]
    first_rows: list[list[str]]


def sheet_of(upload: Upload) -> Sheet | None:
    """None if the file has no columns to choose for. The upload's error then says why."""
    try:
        preview = preview_upload(upload)
    except Refused:
        return None
    saved = mapping_of(upload)
    chosen = set(map(heading_key, saved))
    rows = [] if preview.missing else _as_read(_first_rows(upload), upload)
    filled = [name for name in _SHOWN if any(row.get(name) for row in rows)]
    return Sheet(
        preview=preview,
        unknown=[
            column.heading
            for column in preview.columns
            if column.field == ATTRIBUTE
            and column.samples
            and heading_key(column.heading) not in chosen
            and plain_name(column.heading) not in USUAL_NAMES
        ],
        header_choices=[
            (number, text)
            for number, cells in preview.first_rows
            if number <= (preview.header_row or 0) + HEADER_CHOICES
            and (text := " · ".join(filter(None, (one_line(cell[:30]) for cell in cells[:6]))))
        ],
        missing=[str(FIELDS.get(name, name)) for name in preview.missing],
        targets={name: str(label) for name, label in _TARGETS.items()},
        has_saved_choices=bool(saved),
        headings=[str(FIELDS[name]) for name in filled],
        first_rows=[[row.get(name, "") for name in filled] for row in rows],
    )


def chosen_mapping(upload: Upload, form: Mapping[str, object]) -> dict[str, str]:
    """The saved mapping, with what the form changes. What we were sure of is not pinned down."""
    if "forget" in form:
        return {}
    preview = preview_upload(upload)
    # Under another header, the choices were for other columns.
    is_same = form.get("header_row") in (None, "", str(preview.header_row))
    changed = {
        column.heading: str(choice)
        for place, column in enumerate(preview.columns if is_same else ())
        if (choice := form.get(f"column-{place}"))
        and (choice != column.field or column.heading in preview.doubted)
    }
    # An earlier file may have spelt the same heading another way.
    keys = set(map(heading_key, changed))
    saved = (load_mapping(owner_of(upload)) | mapping_of(upload)).items()
    return {heading: to for heading, to in saved if heading_key(heading) not in keys} | changed


def _as_read(rows: Sequence[Row], upload: Upload) -> list[dict[str, str]]:
    """The values that would be stored. A row that would be refused is shown as it was sent."""
    partial = Mode(upload.mode).is_partial
    rules = FileRules(
        upload.seller_name or "-",
        bool(upload.seller_id),
        False,
        survey_rows(rows).decimal_marks,
        partial,
    )
    shown = []
    for row in rows[:FIRST_ROWS]:
        try:
            offer = clean_row(row, rules).offer
        except Refused:
            refused = gettext("%(id)s (refused)") % {"id": row.values.get("id", "")}
            shown.append(row.values | {"id": refused.strip()})
            continue
        stock = gettext("In stock") if offer.available else gettext("Out of stock")
        shown.append(
            {name: getattr(offer, name) for name in ("title", "currency", "brand", "product_type")}
            | {
                "id": offer.external_id,
                "price": "" if offer.price is None else number_format(offer.price),
                "availability": "" if availability.COLUMNS.isdisjoint(offer.sent) else stock,
                "gtin": offer.gtin.removeprefix("0"),
            }
        )
    return shown


def _first_rows(upload: Upload) -> list[Row]:
    required = Mode(upload.mode).required
    with (
        suppress(Refused, FileNotFoundError),
        upload.file.open("rb") as file,
        # A feed unpacks its whole file first, and a page cannot wait for that.
        open_unpacked(cast("BinaryIO", file), start_only=True) as start,
        open_feed(
            _rewound(start),
            mapping=mapping_of(upload),
            required=required,
            header_row=upload.header_row,
        ) as feed,
    ):
        return list(islice(rows_of(feed, Mode(upload.mode), upload.seller_name), SURVEYED_ROWS))
    return []


def _rewound(file: IO[bytes]) -> BinaryIO:
    file.seek(0)
    return cast("BinaryIO", file)
