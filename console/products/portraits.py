"""A whole product, under the title and photo that stand for it."""

from dataclasses import dataclass

from django.http import Http404

from catalog.models import Offer, Photo, Product
from catalog.products.choices import Chosen, chosen_for
from catalog.selectors import product_offers
from engines.encoders.covers import cover_photo, placeholders_among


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
