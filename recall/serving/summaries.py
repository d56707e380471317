"""Products as a list shows them, read in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from catalog.models import Category, Offer, Photo, Product
from catalog.policies.services import load_policies
from catalog.products.best_offers import best_offer, competing
from catalog.products.choices import chosen_for
from engines.encoders.covers import cover_photo, placeholders_among
from recall.serving.lookups import Result
from recall.serving.shelf import Card


@dataclass(frozen=True)
class Summary:
    product: Product
    lead: Offer
    title: str
    category: Category | None
    best: Offer | None
    photo: Photo | None


@dataclass(frozen=True)
class ProductList:
    """Products, each with a note such as why it is here."""

    rows: list[tuple[Summary, object]]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_photos(self) -> bool:
        return any(summary.photo for summary, _ in self.rows)

    @classmethod
    def of(cls, noted: Sequence[tuple[int, object]]) -> "ProductList":
        found = summaries(key for key, _ in noted)
        return cls([(found[key], note) for key, note in noted if key in found])

    @classmethod
    def of_cards(cls, cards: Iterable[Card]) -> "ProductList":
        return cls.of([(card.product_key, None) for card in cards])

    @classmethod
    def of_results(cls, results: Iterable[Result]) -> "ProductList":
        return cls.of([(result.card.product_key, result.why) for result in results])


def summaries(product_keys: Iterable[int]) -> dict[int, Summary]:
    listed = Offer.objects.filter(product__in=list(product_keys))
    light = listed.select_related("product", "seller", "category", "photo").defer(
        "description", "sent", "attributes", "search_text"
    )
    offers = defaultdict(list)
    for offer in light.order_by("-seller__is_own", "pk"):
        offers[offer.product_id].append(offer)
    placeholders = placeholders_among([offer for own in offers.values() for offer in own])
    policies, chosen = load_policies(), chosen_for(offers)
    return {
        key: Summary(
            own[0].product,
            own[0],
            chosen[key].title_or(own[0].title),
            next((offer.category for offer in own if offer.category), None),
            best_offer(competing(own), policies),
            cover_photo(own, placeholders, chosen[key]),
        )
        for key, own in offers.items()
    }
