"""Files whose rows name two offers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.selectors import offer_ids_by_name
from catalog.text import quoted
from common.bulk import batches
from feeds.tables import Row, Source, read_rows

COLUMNS = ("left_seller", "left_id", "right_seller", "right_id")


class NamedPair(NamedTuple):
    row: Row
    left: int
    right: int
    fault: str | None


def offer_name(seller: str, external_id: str) -> str:
    return f"offer {quoted(external_id)} from seller {quoted(seller)}"


def read_pairs(source: Source, *, also: Sequence[str] = ()) -> Iterator[NamedPair]:
    for rows in batches(read_rows(source, required=(*COLUMNS, *also))):
        ids = offer_ids_by_name(name for row in rows for name in _names(row))
        for row in rows:
            unknown = [
                f"There is no {offer_name(*name)}." for name in _names(row) if name not in ids
            ]
            left, right = (ids.get(name, 0) for name in _names(row))
            yield NamedPair(row, left, right, row.fault or " ".join(unknown) or None)


def _names(row: Row) -> list[tuple[str, str]]:
    return [(row.values[f"{side}_seller"], row.values[f"{side}_id"]) for side in ("left", "right")]
