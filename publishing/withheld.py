"""What shadow mode keeps back, for the ways out of the catalog that are not the feed."""

from collections.abc import Collection, Iterable
from functools import cached_property

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from catalog.bulk import batches
from catalog.models import Category, Offer, Policy, Product
from catalog.policies import PolicyBook, load_policies
from catalog.selectors import shown
from publishing.clusters import live_clusters
from publishing.differences import SHADOW, live_under
from publishing.models import PublishedOffer, Version
from publishing.records import Record


class Shadow:
    """For one request or batch. It is false, and costs one query, where everything is live."""

    def __init__(self) -> None:
        self._anywhere = Policy.objects.filter(name=SHADOW, value="true").exists()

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
        if not (self and (keys := set(keys))):
            return set()
        held: set[int] = set()
        for batch in batches(keys):
            held |= self._held_among(batch)
        return held

    def offers(self, keys: Iterable[int]) -> set[int]:
        """Those of these offers that are in shadow, or in such a product."""
        found: set[int] = set()
        for batch in batches(keys if self else ()):
            rows = list(Offer.objects.filter(pk__in=batch).values_list("pk", "product", "category"))
            held = self.products(product for _, product, at in rows if not self.covers(at))
            found.update(pk for pk, product, at in rows if product in held or self.covers(at))
        return found

    def on_show(self, keys: Collection[int]) -> dict[int, Record]:
        """For withheld products that are partly live, the record that the storefront has."""
        if not keys:
            return {}
        named = Product.objects.filter(Q(pk__in=keys) | Q(redirect_to__in=keys))
        working = dict(named.values_list("pk", Coalesce("redirect_to", "pk")))
        offers = PublishedOffer.objects.filter(product_key__in=named.values("pk"))
        places = offers.values_list("product_key", "category_key")
        live = {key for key, category in places if not self.covers(category)}
        versions = Version.objects.filter(until=None, product_key__in=live).order_by("-product_key")
        records = versions.values_list("product_key", "record")
        return {working[key]: record for key, record in records if record and key in working}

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

    def _held_among(self, keys: list[int]) -> set[int]:
        offers = shown(Offer.objects.filter(product__in=keys))
        working = set(offers.values_list("product", "pk", "category"))
        held = {product for product, _, category in working if self.covers(category)}
        published = PublishedOffer.objects.filter(product_key__in=keys)
        differing = working ^ set(published.values_list("product_key", "pk", "category_key"))
        # A product whose offers are all where they were published is tied to no other.
        if unsure := {product for product, _, _ in differing} - held:
            live = live_clusters(unsure, live=live_under(self._policies), policies=self._policies)
            held |= unsure - {entry.key for cluster in live for entry in cluster if not entry.waits}
        return held

    @cached_property
    def _policies(self) -> PolicyBook:
        return load_policies()
