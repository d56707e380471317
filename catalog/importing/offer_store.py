"""Writing batches of clean rows, with a fixed number of queries for each batch."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.utils import timezone

from catalog import products, topics
from catalog.bulk import insert_rows, update_rows
from catalog.categories import CategoryTree
from catalog.category_names import load_mappings
from catalog.corrections import Marks, surviving_marks
from catalog.importing.offer_rows import CleanRow, OfferValues
from catalog.models import Offer, Product
from catalog.photos.linking import Source, find_sources, link_offers
from catalog.photos.local import LocalPhoto
from catalog.reports import Report
from catalog.selectors import offer_values_by_name
from catalog.sellers import seller_ids
from catalog.text import searchable
from jobs import outbox
from jobs.locks import lock

_FIELDS = (
    *OfferValues._fields,
    *("digest", "revision", "search_text", "updated_at", "photo_id", "photo_note"),
    *("sent_category_id", "category_id", *Marks._fields),
)


class _Change(NamedTuple):
    row: CleanRow
    digest: str
    revision: int = 1
    # The offer as it is stored, if a curator has corrected or marked it.
    curated: Offer | None = None


class OfferStore:
    """Counts what each batch changes and, unless it is a dry run, stores it."""

    def __init__(
        self, *, report: Report, dry_run: bool, local_photos: Mapping[str, LocalPhoto]
    ) -> None:
        self._report = report
        self._dry_run = dry_run
        self._categories = CategoryTree()
        self._mappings = load_mappings()
        self._local_photos = local_photos
        self._sources: dict[str, Source] = {}

    def store(self, rows: Sequence[CleanRow]) -> None:
        names = [(row.seller, row.offer.external_id) for row in rows]
        known = offer_values_by_name(names, "pk", "digest")
        new: list[_Change] = []
        changed: dict[int, _Change] = {}
        for name, row in zip(names, rows, strict=True):
            digest = self._digest(row)
            if name not in known:
                new.append(_Change(row, digest))
                continue
            pk, stored_digest = known[name]
            if digest != stored_digest:
                changed[pk] = _Change(row, digest)

        self._report.created += len(new)
        self._report.updated += len(changed)
        self._report.unchanged += len(rows) - len(new) - len(changed)
        if (new or changed) and not self._dry_run:
            self._write(new, changed)

    def _digest(self, row: CleanRow) -> str:
        # Another picture under the same file name is a change too.
        files = [self._local_photos.get(address) for address in row.photos]
        return hashlib.blake2b(ascii((row.offer, files)).encode(), digest_size=16).hexdigest()

    def _write(self, new: Sequence[_Change], changed: dict[int, _Change]) -> None:
        rows = [change.row for change in (*new, *changed.values())]
        self._categories.add(row.offer.product_type for row in rows)
        addresses = [address for row in rows for address in row.photos]
        self._sources = find_sources(addresses, local=self._local_photos)
        self._update(changed)
        stored = changed | self._create(new)
        sources = {pk: [self._sources[a] for a in c.row.photos] for pk, c in stored.items()}
        link_offers(sources, replacing=list(changed))
        outbox.publish(topics.OFFERS_STORED, {"offer_ids": list(stored)})

    def _update(self, changed: dict[int, _Change]) -> None:
        if changed:
            # Regrouping writes the same rows in another order; together they would deadlock.
            lock(products.LOCK)
            # Read under the lock, so that no curator's answer falls between reading and writing.
            stored = Offer.objects.filter(pk__in=list(changed))
            revisions = dict(stored.values_list("pk", "revision"))
            curated = {offer.pk: offer for offer in stored.exclude(**Marks()._asdict())}
            changes = [
                change._replace(revision=revisions[pk] + 1, curated=curated.get(pk))
                for pk, change in changed.items()
            ]
            rows = zip(changed, self._values(changes), strict=True)
            update_rows(Offer, _FIELDS, [(pk, *values) for pk, values in rows])

    def _create(self, new: Sequence[_Change]) -> dict[int, _Change]:
        sellers = seller_ids(dict.fromkeys(change.row.seller for change in new))
        founded = products.create_products([None] * len(new))
        insert_rows(
            Offer,
            ("seller_id", "product_id", *_FIELDS),
            [
                (sellers[change.row.seller], product, *values)
                for change, product, values in zip(new, founded, self._values(new), strict=True)
            ],
        )
        names = [(change.row.seller, change.row.offer.external_id) for change in new]
        created = offer_values_by_name(names, "product_id", "pk")
        update_rows(Product, ["founder_id"], created.values())
        return {created[name][1]: change for name, change in zip(names, new, strict=True)}

    def _values(self, changes: Sequence[_Change]) -> list[tuple[Any, ...]]:
        now = timezone.now()
        rows = []
        for (seller, offer, photos, _), digest, revision, curated in changes:
            category = self._categories.get(offer.product_type)
            sent = category.pk if category else None
            filed = self._mappings.get((seller, sent), sent)
            words = searchable(offer.title, offer.brand, offer.mpn, offer.gtin, offer.external_id)
            main = self._sources[photos[0]] if photos else None
            photo = (main.photo_id, main.note) if main else (None, "")
            marks = Marks()
            if curated:
                marks = surviving_marks(curated, offer, category_id=sent, photo_id=photo[0])
            filed = marks.corrected_category_id or filed
            rows.append((*offer, digest, revision, words, now, *photo, sent, filed, *marks))
        return rows
