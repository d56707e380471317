"""A first reading of all the rows, in which damage shows before anything is written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from catalog.photos.addresses import COLUMNS, is_web_address, photo_addresses
from feeds.tables import Row
from feeds.values.prices import decimal_mark

_ENDS_IN_CENTS = re.compile(r"([.,])[0-9]{1,2}[^0-9]*$")
_MOST_UNCLEAR = 10_000
SAMPLE_SIZE = 400


@dataclass
class Survey:
    row_count: int = 0
    # For each column of prices, the decimal marks that it uses.
    decimal_marks: dict[str, frozenset[str]] = field(
        default_factory=lambda: {"price": frozenset(), "shipping_price": frozenset()}
    )
    photo_paths: set[str] = field(default_factory=set)
    # Rows drawn evenly from the whole file.
    sample: list[Row] = field(default_factory=list)
    # These three are filled for a full replacement only.
    sellers: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    # Rows that may stand for an offer whose id they do not show, with the id that they do.
    unclear: list[tuple[int, str]] = field(default_factory=list)


def survey_rows(rows: Iterable[Row], *, paths: bool = False, ids: bool = False) -> Survey:
    survey, draw = Survey(), Random(0).random
    for row in rows:
        survey.row_count += 1
        values = row.values
        if survey.row_count <= SAMPLE_SIZE:
            survey.sample.append(row)
        elif (place := int(draw() * survey.row_count)) < SAMPLE_SIZE:
            survey.sample[place] = row
        if paths and any(map(values.get, COLUMNS)):
            survey.photo_paths.update(a for a in photo_addresses(values) if not is_web_address(a))
        for column, found in survey.decimal_marks.items():
            if (text := values.get(column)) and not row.fault and _may_add_mark(text, found):
                survey.decimal_marks[column] |= set(decimal_mark(text) or "")
        if ids:
            _note_id(survey, row)
    return survey


def _may_add_mark(text: str, found: frozenset[str]) -> bool:
    """False for the bulk of a file's prices, which then need no reading."""
    if not found:
        return "." in text or "," in text or not text.isascii()
    plain = _ENDS_IN_CENTS.search(text)
    return len(found) == 1 and not (plain and plain[1] in found)


def _note_id(survey: Survey, row: Row) -> None:
    name = row.values.get("id", "")
    survey.ids.add(name)
    if not row.fault and (seller := row.values.get("seller")):
        survey.sellers.add(seller)
    if row.fault or row.doubts or not name:
        # Stray quotation marks make one cell of several rows, and hide their ids.
        hides_rows = any("\n" in text or "\r" in text for text in row.values.values())
        if len(survey.unclear) == _MOST_UNCLEAR:
            survey.unclear[-1] = (row.number, "")
        elif hides_rows or not name:
            survey.unclear.append((row.number, ""))
        elif row.fault:
            survey.unclear.append((row.number, name))
