"""Products as a list shows them, read in a fixed number of queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from catalog.models import Category, Offer, Photo, Product
from catalog.products.best_offers import best_offer, competing
from publishing.working import records_of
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
    records = records_of(list(product_keys))
    products = Product.objects.in_bulk(list(records))
    return {
        key: Summary(
            products[key],
            record.offers[0],
            record.title.text,
            record.category,
            best_offer(competing(record.offers), records.policies, record.category),
            record.photo,
        )
        for key, record in records.items()
    }
