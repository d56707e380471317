"""What the pages show, read across the catalog and the engines."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count
from django.http import Http404

from catalog.models import Offer, Photo, Product
from catalog.policies.services import load_policies
from catalog.products.best_offers import best_offer, competing
from catalog.products.choices import Chosen, chosen_for
from catalog.selectors import product_offers
from engines.encoders.covers import cover_photo, placeholders_among
from matcher.selectors import Link, product_links


@dataclass(frozen=True)
class CatalogMetrics:
    offers: int
    sellers: int
    products: int
    shared_products: int  # those with more than one offer


@dataclass(frozen=True)
class SearchResult:
    product: Product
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
    chosen: Chosen
    title: str
    cover: Photo | None


def portrait(product: Product) -> Portrait:
    offers = product_offers(product, "photo")
    if not offers:
        raise Http404
    chosen = chosen_for([product.pk])[product.pk]
    cover = cover_photo(offers, placeholders_among(offers), chosen)
    return Portrait(product, offers, chosen, chosen.title_or(offers[0].title), cover)


def catalog_metrics() -> CatalogMetrics:
    counts = Offer.objects.aggregate(
        offers=Count("pk"),
        sellers=Count("seller", distinct=True),
        products=Count("product", distinct=True),
    )
    shared = Offer.objects.values("product").annotate(size=Count("pk")).filter(size__gt=1)
    return CatalogMetrics(**counts, shared_products=shared.count())


def search_results(products: Sequence[Product]) -> list[SearchResult]:
    policies = load_policies()
    offers = defaultdict(list)
    listed = Offer.objects.filter(product__in=products).select_related(
        "seller", "category", "photo"
    )
    light = listed.defer("description", "sent", "attributes", "search_text")
    for offer in light.order_by("-seller__is_own", "pk"):
        offers[offer.product_id].append(offer)
    placeholders = placeholders_among([offer for each in offers.values() for offer in each])
    chosen = chosen_for(offers)
    return [
        SearchResult(
            product,
            category_path(offers[product.pk]),
            best_offer(competing(offers[product.pk]), policies),
            cover_photo(offers[product.pk], placeholders, chosen[product.pk]),
        )
        for product in products
    ]


def category_path(offers: Sequence[Offer]) -> str:
    return next((offer.category.path for offer in offers if offer.category), "")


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
