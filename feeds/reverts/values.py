"""An offer's earlier values, laid over what it has now. No database here.

A unit is what goes back as a whole or not at all: one column, the price, or the photos.
"""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from catalog.models import Offer
from catalog.photos.addresses import COLUMNS
from catalog.text import tidy_amount
from feeds.importing.journal import KEYED, PRICING, Entry
from feeds.importing.later_prices import as_of
from feeds.importing.rows import availability
from feeds.importing.rows.changes import photo_part, values_of
from feeds.importing.rows.offer_rows import OfferValues

TERMS = frozenset(("pricing", "available", "shipping_price", "delivery_days"))

_UNIT_OF = {
    **dict.fromkeys(PRICING, "pricing"),
    **dict.fromkeys(COLUMNS, "photos"),
    **dict.fromkeys(availability.COLUMNS, "available"),
}
_BEFORE, _AFTER = 0, 1


class Earlier(NamedTuple):
    values: OfferValues
    restored: set[str]
    kept: set[str]


def earlier_values(stored: Offer, entry: Entry, *, was_resent: bool, now: datetime) -> Earlier:
    present = as_of(values_of(stored), now)
    units = {_unit(name) for name in _names(entry)}
    # A sale that has started or ended since is the import's own doing.
    found, left = (as_of(_with(present, entry, units, side), now) for side in (_BEFORE, _AFTER))
    kept = {_unit(name) for name in {*differing(present, left)} & {*differing(present, found)}}
    if _pricing(present) not in (_pricing(found), _pricing(left)):
        kept.add("pricing")
    if "photos" in entry and photo_part(stored.digest) not in map(photo_part, entry["photos"]):
        kept.add("photos")
    if was_resent and kept - TERMS:
        # The seller has described the product anew, and the old price may not be theirs.
        kept |= units
    restored = units - kept
    return Earlier(as_of(_with(present, entry, restored, _BEFORE), now), restored, kept)


def differing(one: OfferValues, other: OfferValues) -> Iterator[str]:
    """The names of fields, and of the keys in KEYED ones."""
    for name in OfferValues._fields:
        mine, theirs = getattr(one, name), getattr(other, name)
        if mine != theirs:
            yield from (
                (key for key, _ in mine.items() ^ theirs.items()) if name in KEYED else [name]
            )


def _pricing(values: OfferValues) -> list[Any]:
    return [getattr(values, name) for name in PRICING]


def _unit(name: str) -> str:
    return _UNIT_OF.get(name, name)


def _names(entry: Entry) -> Iterator[str]:
    for name, noted in entry.items():
        if name in KEYED:
            yield from noted
        elif name in OfferValues._fields or name in ("pricing", "photos"):
            yield name


def _with(values: OfferValues, entry: Entry, units: set[str], side: int) -> OfferValues:
    changes: dict[str, Any] = {}
    for name, noted in entry.items():
        if name in KEYED:
            cells = {key: both[side] for key, both in noted.items() if _unit(key) in units}
            merged = getattr(values, name) | cells
            changes[name] = {key: cell for key, cell in merged.items() if cell is not None}
        elif name == "pricing" and name in units:
            changes |= zip(PRICING, noted[side], strict=True)
        elif name in OfferValues._fields and _unit(name) in units:
            changes[name] = noted[side]
    for name in ("price", "shipping_price"):
        if changes.get(name) is not None:
            changes[name] = tidy_amount(Decimal(changes[name]))
    return values._replace(**changes)
