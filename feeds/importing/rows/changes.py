"""What a row would do to the offer that is stored under its name."""

from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple, cast

from catalog.corrections import Marks
from catalog.models import Offer
from catalog.photos.addresses import COLUMNS, is_web_address, photo_addresses
from catalog.photos.local import LocalPhoto
from catalog.text import quoted, short_hash, tidy_amount
from common.messages import Message
from feeds.importing.rows.offer_rows import CleanRow, OfferValues
from feeds.importing.rows.patches import overlay, regular_price, switched_on
from feeds.reading.sales import is_no_sale

PRICE_FIELDS = ("price", "currency")
# A count in stock, or the spelling of a value, can change with nothing but `sent`.
STOCK_FIELDS = ("available", "shipping_price", "delivery_days", "sent", "later_prices")

_CONTENT_FIELDS = [f for f in OfferValues._fields if f not in (*PRICE_FIELDS, *STOCK_FIELDS)]
_content, _price, _stock = (attrgetter(*f) for f in (_CONTENT_FIELDS, PRICE_FIELDS, STOCK_FIELDS))
_STORED_FIELDS = (
    *OfferValues._fields,
    *("pk", "digest", "revision", "repricings", "withdrawn_at", "set_at", "patched_at"),
    *("photo_id", "photo_note", "sent_category_id", *Marks._fields),
    *("is_reverted", "imported_product_id"),
)
# A digest ends with this many characters for the photos, and begins with those for the values.
_PHOTO_PART = 12
_NO_PHOTOS = "0" * _PHOTO_PART
_OVERTAKEN = Message("A later request has set this offer, so the row is left out.", "overtaken")


class Effect(Enum):
    NONE = auto()
    STOCK = auto()
    PRICE = auto()
    CONTENT = auto()


class Change(NamedTuple):
    # The offer as it will be.
    row: CleanRow
    digest: str
    stored: Offer
    effect: Effect
    set_at: datetime | None
    patched_at: dict[str, float]
    # Its `withdrawn_at` and `is_reverted`. Only a revert changes an offer without listing it.
    withdrawal: tuple[datetime | None, bool] = (None, False)

    @property
    def has_other_photos(self) -> bool:
        return photo_part(self.digest) != photo_part(self.stored.digest)


def load_stored(offer_ids: Collection[int]) -> dict[int, Offer]:
    """Stand-ins for these offers, with just the fields that are compared and carried over."""
    rows = Offer.objects.filter(pk__in=offer_ids).values_list(*_STORED_FIELDS, named=True)
    return {row.pk: row for row in cast("list[Offer]", list(rows))}


def digest_of(row: CleanRow, local_photos: Mapping[str, LocalPhoto]) -> str:
    photos = _NO_PHOTOS
    if row.photos:
        # Another picture under the same file name is a change too.
        photos = short_hash([(a, local_photos.get(a)) for a in row.photos])[:_PHOTO_PART]
    # The last two, a sale and a named product, count only where they are given.
    values = (*row.offer[:-2], *filter(None, row.offer[-2:]))
    return short_hash(values)[_PHOTO_PART:] + photos


def photo_part(digest: str) -> str:
    return digest[-_PHOTO_PART:]


def values_of(stored: Offer) -> OfferValues:
    return _as_row("", stored).offer


def restate(stored: Offer, values: OfferValues, *, seller: str = "") -> Change:
    """A change that no request made. The photos stay as they are."""
    keyed = {name: dict(sorted(getattr(values, name).items())) for name in ("attributes", "sent")}
    row = CleanRow(seller, values._replace(**keyed), [], [])  # type: ignore[arg-type]
    digest = digest_of(row, {})[:-_PHOTO_PART] + photo_part(stored.digest)
    effect = _effect(row, digest, stored)
    return Change(row, digest, stored, effect, stored.set_at, stored.patched_at or {})


def plan_change(
    row: CleanRow,
    stored: Offer,
    *,
    partial: bool,
    arrival: datetime,
    local_photos: Mapping[str, LocalPhoto],
    digest: str = "",
) -> Change | None:
    """None if later requests leave the row nothing to do. Adds to the row's warnings.

    `digest` is the row's, if it is at hand.
    """
    if stored.set_at and stored.set_at > arrival:
        if stored.withdrawn_at or digest_of(row, local_photos) != stored.digest:
            row.warnings.append(_OVERTAKEN)
        return None
    moment, patched_at = arrival.timestamp(), stored.patched_at or {}
    later = {column: at for column, at in patched_at.items() if at > moment}
    if partial:
        columns = [column for column in row.offer.sent if column not in later and column != "id"]
        if row.offer.later_prices and "price" not in (*columns, *later):
            columns.append("price")
        # Such a column is far more often a price or stock under a heading that we do not know.
        if unknown := [name for name in row.offer.attributes if name not in stored.attributes]:
            columns = [column for column in columns if column not in unknown]
            row.warnings.append(
                Message(
                    "Left out, because the offer has no such column: %(names)s. "
                    "Rename or map it; to add an attribute, send the offer whole.",
                    "column_unknown",
                    names=", ".join(map(quoted, unknown[:5])),
                )
            )
        # An amount and its currency are one value, whichever columns they came in.
        if later.keys() & PRICE_FIELDS and row.offer.currency not in ("", stored.currency):
            columns = [column for column in columns if column not in PRICE_FIELDS]
        base = _as_row(row.seller, stored)
        if row.lone_sale and 0 < Decimal(regular_price(base.offer)[0] or 0) < row.lone_sale:
            columns = [column for column in columns if column not in PRICE_FIELDS]
            row.warnings.append(is_no_sale(str(row.lone_sale)))
        if "availability" in columns:
            base = switched_on(base, row.offer.sent["availability"])
        new = overlay(base, row, columns)
        digest = digest_of(new, local_photos)
        if not any(column in columns for column in COLUMNS):
            digest = digest[:-_PHOTO_PART] + photo_part(stored.digest)
        set_at, patched_at = stored.set_at, patched_at | dict.fromkeys(columns, moment)
        overruled = [column for column in later if column in row.offer.sent]
    else:
        new = CleanRow(row.seller, row.offer, row.photos, [])
        if standing := [*later, *row.unsaid]:
            new = overlay(row, _as_row(row.seller, stored), standing)
        if standing or not digest:
            digest = digest_of(new, local_photos)
        set_at, patched_at, overruled = arrival, later, list(later)
    row.warnings.extend(new.warnings)
    row.warnings.extend(
        Message(
            "A later request has set the %(column)s, and that stands.", "overtaken", column=column
        )
        for column in overruled
        if row.offer.sent.get(column) != stored.sent.get(column)
    )
    return Change(new, digest, stored, _effect(new, digest, stored), set_at, patched_at)


def _effect(row: CleanRow, digest: str, old: Offer) -> Effect:
    new = row.offer
    if photo_part(digest) != photo_part(old.digest) or _content(old) != _content(new):
        return Effect.CONTENT
    if _price(old) != _price(new):
        return Effect.PRICE
    return Effect.STOCK if old.withdrawn_at or _stock(old) != _stock(new) else Effect.NONE


def _as_row(seller: str, stored: Offer) -> CleanRow:
    values = OfferValues(*(getattr(stored, field) for field in OfferValues._fields))
    price, shipping = (a and tidy_amount(a) for a in (values.price, values.shipping_price))
    photos = list(filter(is_web_address, photo_addresses(stored.sent)))
    return CleanRow(seller, values._replace(price=price, shipping_price=shipping), photos, [])
