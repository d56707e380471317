"""What the pages show, read across the catalog and the engines."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count, Q
from django.http import Http404

from access.models import User
from catalog.families.selectors import Place, family_of
from catalog.models import Offer, Photo, Product
from catalog.products.best_offers import best_offer, competing
from catalog.records.composing import ProductRecord
from catalog.selectors import product_offers, unreverted
from matcher.selectors import Link, product_links
from publishing.working import compose, records_of
from reviews.selectors import hidden_from


@dataclass(frozen=True)
class CatalogMetrics:
    offers: int
    sellers: int
    products: int
    shared_products: int  # those with more than one offer


@dataclass(frozen=True)
class SearchResult:
    product: Product
    title: str
    category: str
    best: Offer | None
    photo: Photo | None


@dataclass(frozen=True)
class Member:
    """An offer in a product, and the strongest tie that holds it there."""

    number: int
    offer: Offer
    link: Link | None
    linked_number: int | None


@dataclass(frozen=True)
class Portrait:
    product: Product
    offers: list[Offer]
    record: ProductRecord

    @property
    def title(self) -> str:
        return self.record.title.text

    @property
    def cover(self) -> Photo | None:
        return self.record.photo


def portrait(product: Product) -> Portrait:
    offers = product_offers(product, "photo")
    if not offers:
        raise Http404
    return Portrait(product, offers, compose({product.pk: offers})[product.pk])


def visible_family(product_key: int, reader: User) -> dict[int, Place]:
    """Empty where it would tell a second reviewer the first answer."""
    family = family_of(product_key)
    inside = Q(item__first_offer__product__in=family, item__second_offer__product__in=family)
    return {} if family and hidden_from(reader).filter(inside).exists() else family


def catalog_metrics() -> CatalogMetrics:
    counts = unreverted().aggregate(
        offers=Count("pk"),
        sellers=Count("seller", distinct=True),
        products=Count("product", distinct=True),
    )
    shared = unreverted().values("product").annotate(size=Count("pk")).filter(size__gt=1)
    return CatalogMetrics(**counts, shared_products=shared.count())


def search_results(products: Sequence[Product]) -> list[SearchResult]:
    records = records_of([product.pk for product in products])
    return [
        SearchResult(
            product,
            record.title.text,
            category_path(record),
            best_offer(competing(record.offers), records.policies, record.category),
            record.photo,
        )
        for product in products
        if (record := records.get(product.pk))
    ]


def category_path(record: ProductRecord) -> str:
    """Curators also see a category that is not published, as it is outside the tree."""
    filed = (record.category, *(offer.category for offer in record.offers))
    return next((category.path for category in filed if category), "")


def members(offers: Sequence[Offer], blind: Collection[tuple[int, int]] = ()) -> list[Member]:
    """The offers of one product, numbered in the order given. No tie is told for a blind pair."""
    numbers = {offer.pk: number for number, offer in enumerate(offers, start=1)}
    strongest: dict[int, tuple[Link, int]] = {}
    for link in sorted(product_links(list(numbers)), key=_strength, reverse=True):
        if (link.left_id, link.right_id) in blind:
            continue
        strongest.setdefault(link.left_id, (link, numbers[link.right_id]))
        strongest.setdefault(link.right_id, (link, numbers[link.left_id]))
    return [
        Member(numbers[offer.pk], offer, *strongest.get(offer.pk, (None, None))) for offer in offers
    ]


def _strength(link: Link) -> tuple[bool, float]:
    return link.confirmed, link.probability or 0
