"""What shadow mode keeps back, for the ways out of the catalog that are not the feed."""

from collections.abc import Iterable
from functools import cached_property

from catalog.bulk import batches
from catalog.models import Category, Offer, Policy
from catalog.policies import PolicyBook, load_policies
from publishing.clusters import live_clusters
from publishing.differences import SHADOW, live_under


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
        """Those of these products that the publisher leaves as they were."""
        if not (self and (keys := set(keys))):
            return set()
        clusters = live_clusters(keys, live=live_under(self._policies), policies=self._policies)
        return keys - {entry.key for cluster in clusters for entry in cluster}

    def offers(self, keys: Iterable[int]) -> set[int]:
        """Those of these offers that are in shadow, or in such a product."""
        found: set[int] = set()
        for batch in batches(keys if self else ()):
            rows = list(Offer.objects.filter(pk__in=batch).values_list("pk", "product", "category"))
            held = self.products(product for _, product, at in rows if not self.covers(at))
            found.update(pk for pk, product, at in rows if product in held or self.covers(at))
        return found

    @cached_property
    def _policies(self) -> PolicyBook:
        return load_policies()
