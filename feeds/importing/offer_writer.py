"""Writing new and changed offers, touching no more of each than its change needs."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from django.utils import timezone

from catalog import topics
from catalog.categories.filing import Filing
from catalog.categories.paths import CategoryTree
from catalog.corrections import Marks, is_rejected_price, surviving_marks
from catalog.models import Category, Offer
from catalog.photos.linking import Source, find_sources, link_offers
from catalog.photos.local import LocalPhoto
from catalog.products import membership
from catalog.search.index import note_rewritten
from catalog.sellers import seller_ids
from catalog.taxonomy.category_names import load_mappings
from catalog.text import searchable
from common.bulk import insert_rows, reserve_keys, update_rows
from feeds.importing.rows.availability import expiry
from feeds.importing.rows.changes import PRICE_FIELDS, STOCK_FIELDS, Change, Effect
from feeds.importing.rows.offer_rows import CleanRow, OfferValues
from jobs import outbox

_CONTENT = (
    *OfferValues._fields,
    *("search_text", "photo_id", "photo_note", "sent_category_id", "category_id", *Marks._fields),
)
_TERMS = (*PRICE_FIELDS, *STOCK_FIELDS)
_read_terms = attrgetter(*_TERMS)
_TURN = ("set_at", "patched_at")
_VERSION = (
    *("digest", "revision", "repricings", "updated_at", "withdrawn_at", "is_reverted"),
    *(*_TURN, "price_due_at"),
)
_FOUNDING = ("id", "product_id", "seller_id", "digest", "price_due_at")
_UNMARKED = Marks()


def announce_now(topic: str, offer_ids: list[int]) -> None:
    outbox.publish(topic, {"offer_ids": offer_ids})


class OfferWriter:
    """It remembers the tree and the mappings, and so lasts for one hold of IMPORT_LOCK."""

    def __init__(
        self,
        arrival: datetime,
        local_photos: Mapping[str, LocalPhoto],
        announce: Callable[[str, list[int]], object] = announce_now,
    ) -> None:
        self._announce = announce
        self._arrival = arrival
        self._local_photos = local_photos
        self._tree: CategoryTree | None = None
        self._filing: Filing | None = None
        self._category_ids: dict[str, int] = {}
        self._mappings: dict[tuple[str, int | None], int] = {}
        self._sources: dict[str, Source] = {}

    def write(self, new: Sequence[tuple[CleanRow, str]], changes: Sequence[Change]) -> list[int]:
        """Store and announce new rows, each with its digest, and changes. Returns the new keys."""
        rewritten, repriced, restocked, untouched = (
            [change for change in changes if change.effect is effect]
            for effect in (Effect.CONTENT, Effect.PRICE, Effect.STOCK, Effect.NONE)
        )
        relinked = {c.stored.pk: c.row for c in rewritten if c.has_other_photos}
        new_rows = [row for row, _ in new]
        self._find_categories([*new_rows, *(change.row for change in rewritten)])
        addresses = [address for row in (*new_rows, *relinked.values()) for address in row.photos]
        self._sources = find_sources(addresses, local=self._local_photos) if addresses else {}

        now = timezone.now()
        update_rows(
            Offer,
            (*_CONTENT, *_VERSION),
            [(c.stored.pk, *self._content(c.row, c), *_version(c, now)) for c in rewritten],
        )
        update_rows(
            Offer,
            (*_TERMS, "price_is_wrong", *_VERSION),
            [(c.stored.pk, *_terms(c), *_version(c, now)) for c in (*repriced, *restocked)],
        )
        texts = ((c.stored.pk, _text(c.row.offer), _text(c.stored)) for c in rewritten)
        note_rewritten([(pk, text) for pk, text, old in texts if text != old])
        update_rows(Offer, _TURN, [(c.stored.pk, c.set_at, c.patched_at) for c in untouched])
        created = self._create(new, now) if new else {}
        if relinked or addresses:
            sources = {
                pk: [self._sources[address] for address in row.photos]
                for pk, row in (relinked | created).items()
            }
            link_offers(sources, replacing=list(relinked))

        if revised := [*(change.stored.pk for change in (*rewritten, *repriced)), *created]:
            self._announce(topics.OFFERS_STORED, revised)
        if restocked:
            self._announce(topics.OFFERS_RESTOCKED, [c.stored.pk for c in restocked])
        return list(created)

    def _find_categories(self, rows: Sequence[CleanRow]) -> None:
        ids = self._category_ids
        paths = [p for p in dict.fromkeys(r.offer.product_type for r in rows) if p and p not in ids]
        if not paths:
            return
        # The whole tree is loaded only for an id, or a path that is new, former or in another case.
        ids.update(Category.objects.filter(path__in=paths).values_list("path", "pk"))
        if unknown := [path for path in paths if path not in ids]:
            tree = self._tree = self._tree or CategoryTree()
            tree.add(unknown)
            ids.update((path, found.pk) for path in unknown if (found := tree.named(path)))
        self._filing = self._filing or Filing.load()
        self._mappings |= load_mappings([ids[path] for path in paths])

    def _create(self, new: Sequence[tuple[CleanRow, str]], now: datetime) -> dict[int, CleanRow]:
        sellers = seller_ids(dict.fromkeys(row.seller for row, _ in new))
        keys = reserve_keys(Offer, len(new))
        products = membership.create_products(keys)
        version = 1, now, self._arrival
        insert_rows(
            Offer,
            (*_FOUNDING, "revision", "updated_at", "set_at", *_CONTENT),
            [
                (pk, product, sellers[row.seller], digest, _due(row), *version, *self._content(row))
                for pk, product, (row, digest) in zip(keys, products, new, strict=True)
            ],
        )
        return {pk: row for pk, (row, _) in zip(keys, new, strict=True)}

    def _content(self, row: CleanRow, change: Change | None = None) -> tuple[Any, ...]:
        offer = row.offer
        sent = self._category_ids.get(offer.product_type)
        photo_id, note = None, ""
        if change and not change.has_other_photos:
            photo_id, note = change.stored.photo_id, change.stored.photo_note
        elif row.photos:
            _, photo_id, note = self._sources[row.photos[0]]
        marks = _UNMARKED
        if change and Marks.of(change.stored) != _UNMARKED:
            marks = surviving_marks(change.stored, offer, photo_id=photo_id)
        meant = self._mappings.get((row.seller, sent), sent)
        if self._filing:
            meant = self._filing.place(meant, offer.title)
        filed = marks.corrected_category_id or meant
        return (*offer, _text(offer), photo_id, note, sent, filed, *marks)


def _text(offer: Offer | OfferValues) -> str:
    return searchable(offer.title, offer.brand, offer.mpn, offer.gtin, offer.external_id)


def _terms(change: Change) -> tuple[Any, ...]:
    offer = change.row.offer
    return (*_read_terms(offer), is_rejected_price(change.stored.rejected_price, offer))


def _version(change: Change, now: datetime) -> tuple[Any, ...]:
    revision = change.stored.revision + (change.effect is not Effect.STOCK)
    repricings = change.stored.repricings + (change.effect is Effect.PRICE)
    turn = change.set_at, change.patched_at
    return change.digest, revision, repricings, now, *change.withdrawal, *turn, _due(change.row)


def _due(row: CleanRow) -> datetime | None:
    steps, end = row.offer.later_prices, expiry(row.offer.sent) if row.offer.available else None
    due = datetime.fromtimestamp(steps[0][0], UTC) if steps else end
    return min(due, end) if due and end else due
