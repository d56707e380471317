"""Writing batches of clean rows, with a fixed number of queries for each batch."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils import timezone

from catalog import products, topics
from catalog.bulk import insert_rows, update_rows
from catalog.categories import CategoryTree
from catalog.importing.offer_rows import CleanRow, OfferValues
from catalog.models import Offer, Product
from catalog.reports import Report
from catalog.selectors import offer_values_by_name
from catalog.sellers import seller_ids
from catalog.text import searchable
from jobs import outbox
from jobs.locks import lock

_FIELDS = (*OfferValues._fields, "digest", "revision", "category_id", "search_text", "updated_at")


class _Change(NamedTuple):
    row: CleanRow
    digest: str
    revision: int


class OfferStore:
    """Counts what each batch changes and, unless it is a dry run, stores it."""

    def __init__(self, *, report: Report, dry_run: bool) -> None:
        self._report = report
        self._dry_run = dry_run
        self._categories = CategoryTree()

    def store(self, rows: Sequence[CleanRow]) -> None:
        names = [(row.seller, row.offer.external_id) for row in rows]
        known = offer_values_by_name(names, "pk", "digest", "revision")
        new: list[_Change] = []
        changed: dict[int, _Change] = {}
        for name, row in zip(names, rows, strict=True):
            digest = hashlib.blake2b(ascii(row.offer).encode(), digest_size=16).hexdigest()
            if name not in known:
                new.append(_Change(row, digest, revision=1))
                continue
            pk, stored_digest, revision = known[name]
            if digest != stored_digest:
                changed[pk] = _Change(row, digest, revision + 1)

        self._report.created += len(new)
        self._report.updated += len(changed)
        self._report.unchanged += len(rows) - len(new) - len(changed)
        if (new or changed) and not self._dry_run:
            self._categories.add(c.row.offer.product_type for c in (*new, *changed.values()))
            self._update(changed)
            outbox.publish(topics.OFFERS_STORED, {"offer_ids": [*changed, *self._create(new)]})

    def _update(self, changed: dict[int, _Change]) -> None:
        if changed:
            # Regrouping writes the same rows in another order; together they would deadlock.
            lock(products.LOCK)
            rows = zip(changed, self._values(list(changed.values())), strict=True)
            update_rows(Offer, _FIELDS, [(pk, *values) for pk, values in rows])

    def _create(self, new: Sequence[_Change]) -> list[int]:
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
        created = offer_values_by_name(names, "product_id", "pk").values()
        update_rows(Product, ["founder_id"], created)
        return sorted(offer for _, offer in created)

    def _values(self, changes: Sequence[_Change]) -> list[tuple[Any, ...]]:
        now = timezone.now()
        rows = []
        for (_, offer, _), digest, revision in changes:
            category = self._categories.get(offer.product_type)
            words = searchable(offer.title, offer.brand, offer.mpn, offer.gtin, offer.external_id)
            rows.append((*offer, digest, revision, category and category.pk, words, now))
        return rows
