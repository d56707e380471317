"""Which products the publisher has yet to compare. Their order is free, since it reads states."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import QuerySet

from catalog.models import BrandSpelling, Offer, Product
from common.bulk import batches
from publishing.models import Backlog, PublishedOffer, Version

Scope = Backlog.Scope

BATCH_SIZE = 500
_UNKNOWN_SIZE = 1_000_000


def note(scope: Scope, keys: Iterable[int]) -> None:
    listed = scope in (Scope.OFFERS, Scope.PRODUCTS)
    Backlog.objects.bulk_create(
        Backlog(scope=scope, keys=batch, size=len(batch) if listed else _UNKNOWN_SIZE)
        for batch in batches(sorted(set(keys)))
    )


def note_everything() -> None:
    Backlog.objects.create(scope=Scope.EVERYTHING, size=_UNKNOWN_SIZE + 1)


def note_brands(spelling_keys: Collection[int]) -> None:
    """Last, and together, since finding their offers takes a pass through all."""
    if spelling_keys:
        row, _ = Backlog.objects.get_or_create(
            scope=Scope.BRANDS, position=0, size=_UNKNOWN_SIZE + 2
        )
        row.keys = sorted({*row.keys, *spelling_keys})
        row.save()


def fits_one_batch() -> bool:
    return sum(Backlog.objects.values_list("size", flat=True)[: BATCH_SIZE + 1]) <= BATCH_SIZE


def take_batch() -> set[int] | None:
    """Remove a batch of products, in the transaction that publishes them. None if none waits."""
    offers: list[int] = []
    products: list[int] = []
    finished = []
    waiting = Backlog.objects.order_by("size", "pk")
    for row in waiting[:BATCH_SIZE].iterator(chunk_size=20):
        if row.scope == Scope.EVERYTHING and row.position == 0:
            # It has yet to begin, so it covers those asked for since.
            waiting.filter(scope=row.scope, pk__gt=row.pk).delete()
        room = BATCH_SIZE - len(offers) - len(products)
        keys = _next_keys(row, room + 1)
        (products if row.scope in (Scope.PRODUCTS, Scope.EVERYTHING) else offers).extend(
            keys[:room]
        )
        if len(keys) <= room:
            finished.append(row.pk)
        else:
            waiting.filter(pk=row.pk).update(position=keys[room - 1])
        if len(keys) >= room:
            break
    waiting.filter(pk__in=finished).delete()
    return {*products, *_products_of(offers)} if finished or offers or products else None


def products_after(position: int, most: int) -> list[int]:
    """The next keys among the working and the published products."""
    working = Product.objects.filter(pk__gt=position).order_by("pk").values_list("pk", flat=True)
    published = Version.objects.filter(until=None, product_key__gt=position).order_by("product_key")
    return _first(most, working, published.values_list("product_key", flat=True))


def _next_keys(row: Backlog, most: int) -> list[int]:
    if row.scope == Scope.EVERYTHING:
        return products_after(row.position, most)
    if row.scope in (Scope.OFFERS, Scope.PRODUCTS):
        return [key for key in row.keys if key > row.position][:most]
    after = {"pk__gt": row.position}
    working = Offer.objects.filter(**after).order_by("pk").values_list("pk", flat=True)
    if row.scope == Scope.SELLERS:
        return _first(most, working.filter(seller__in=row.keys))
    if row.scope == Scope.BRANDS:
        spellings = BrandSpelling.objects.filter(pk__among=row.keys).values("spelling")
        return _first(most, working.filter(brand__in=spellings))
    published = PublishedOffer.objects.filter(**after).order_by("pk").values_list("pk", flat=True)
    return _first(
        most, working.filter(category__in=row.keys), published.filter(category_key__in=row.keys)
    )


def _first(most: int, *ordered: "QuerySet[Any, int]") -> list[int]:
    return sorted({key for keys in ordered for key in keys[:most]})[:most]


def _products_of(offers: Collection[int]) -> set[int]:
    return {
        *Offer.objects.filter(pk__among=offers).values_list("product", flat=True),
        *PublishedOffer.objects.filter(pk__among=offers).values_list("product_key", flat=True),
    }
