"""What shadow mode keeps back, for the ways out of the catalog that are not the feed."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from catalog.models import Category, Offer
from catalog.policies.definitions import SHADOW
from catalog.policies.services import PolicyBook, load_policies
from catalog.products.plain_sql import OFFERS, PRODUCTS, SELLERS, policy_settings
from common.bulk import batches
from publishing.clusters import live_clusters
from publishing.differences import live_under
from publishing.models import PublishedOffer
from publishing.records import Record
from publishing.stored_records import published_records

# Plain SQL, since a storefront's request runs these, and the ORM would double its time.
# The offers that `catalog.selectors.shown` has in these products, and those that are published.
_PLACES = f"""
SELECT 1, offer.product_id, offer.id, offer.category_id FROM {OFFERS} AS offer
JOIN {SELLERS} AS seller ON seller.id = offer.seller_id AND seller.suspended_at IS NULL
WHERE offer.product_id IN ({{0}}) AND offer.withdrawn_at IS NULL AND NOT offer.is_reverted
UNION ALL
SELECT 0, product_key, id, category_key FROM publishing_publishedoffer WHERE product_key IN ({{0}})
"""
_PUBLISHED_PARTS = f"""
SELECT product.id, COALESCE(product.redirect_to_id, product.id), offer.category_key
FROM {PRODUCTS} AS product
JOIN publishing_publishedoffer AS offer ON offer.product_key = product.id
WHERE product.id IN ({{0}}) OR product.redirect_to_id IN ({{0}})
"""


class Shadow:
    """For one request or batch. It is false, and costs one query, where everything is live."""

    def __init__(self) -> None:
        self.settings = policy_settings(SHADOW)
        self._anywhere = "true" in self.settings.values()

    def __bool__(self) -> bool:
        return self._anywhere

    def covers(self, category_id: int | None) -> bool:
        return self._anywhere and bool(self._policies.value(SHADOW, category_id))

    @cached_property
    def category_ids(self) -> list[int]:
        every = Category.objects.values_list("pk", flat=True) if self else ()
        return [category for category in every if self.covers(category)]

    def products(self, keys: Iterable[int]) -> set[int]:
        """Those of these products that are not published as the working catalog has them."""
        asked = set(keys) if self else ()
        return {key for batch in batches(asked) for key in self._in_shadow_among(batch)}

    def offers(self, keys: Iterable[int]) -> set[int]:
        """Those of these offers that are in shadow, or in such a product."""
        found: set[int] = set()
        for batch in batches(keys if self else ()):
            rows = list(Offer.objects.filter(pk__in=batch).values_list("pk", "product", "category"))
            in_shadow = self.products(product for _, product, at in rows if not self.covers(at))
            found.update(pk for pk, key, at in rows if key in in_shadow or self.covers(at))
        return found

    def on_show(self, keys: Collection[int]) -> dict[int, Record]:
        """For withheld products that are partly live, the record that the storefront has."""
        if not keys:
            return {}
        parts = _rows_about(_PUBLISHED_PARTS, keys)
        live = {key: working for key, working, category in parts if not self.covers(category)}
        if not live:
            return {}
        records = published_records(live)
        return {live[key]: records[key] for key in sorted(records, reverse=True)}

    def frozen_offers(self, seller_id: int) -> int:
        """How many of a seller's offers the storefront keeps, whatever becomes of them."""
        if not self:
            return 0
        covered = Q(category_key__in=self.category_ids)
        if self.covers(None):
            covered |= Q(category_key=None)
        live = PublishedOffer.objects.filter(product_key=OuterRef("product_key")).exclude(covered)
        theirs = Offer.objects.filter(seller=seller_id).values("pk")
        return PublishedOffer.objects.filter(covered, ~Exists(live), pk__in=theirs).count()

    def _in_shadow_among(self, keys: list[int]) -> set[int]:
        places = _rows_about(_PLACES, keys)
        working = {place[1:] for place in places if place[0]}
        in_shadow = {product for product, _, category in working if self.covers(category)}
        differing = working ^ {place[1:] for place in places if not place[0]}
        # A product whose offers are all where they were published is tied to no other.
        if unsure := {product for product, _, _ in differing} - in_shadow:
            live = live_clusters(unsure, live=live_under(self._policies), policies=self._policies)
            published = {entry.key for cluster in live for entry in cluster if not entry.waits}
            in_shadow |= unsure - published
        return in_shadow

    @cached_property
    def _policies(self) -> PolicyBook:
        return load_policies()


def _rows_about(statement: str, keys: Collection[int]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement.format(", ".join(str(int(key)) for key in keys)))
        return list(cursor.fetchall())
