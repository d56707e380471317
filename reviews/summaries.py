"""An item in a few words, for lists and grids."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from django.db.models import Count
from django.urls import reverse

from catalog.models import Offer


@dataclass(frozen=True)
class Subject:
    """An offer, a product or a tag that an item asks about."""

    text: str
    url: str = ""
    note: str = ""
    photo: str = ""  # its hash
    price: Decimal | None = None
    currency: str = ""
    # The other offers in its product, which an answer about a pair takes along.
    companions: int = 0
    # The text in parts, each with whether the other subject lacks it.
    marked: tuple[tuple[str, bool], ...] = ()


@dataclass(frozen=True)
class Summary:
    subjects: tuple[Subject, ...]
    # What is in doubt, where the queue's title does not say.
    remark: str = ""
    # Verdicts that make no sense for this item.
    ruled_out: frozenset[str] = frozenset()
    # Nothing is left to ask about it.
    is_moot: bool = False

    @property
    def text(self) -> str:
        return " ↔ ".join(subject.text for subject in self.subjects)

    @property
    def url(self) -> str:
        return self.subjects[0].url

    @property
    def photos(self) -> list[str]:
        return [subject.photo for subject in self.subjects if subject.photo]


def load_offers(ids: Iterable[int]) -> dict[int, Offer]:
    """With what `offer_subject` reads."""
    offers = Offer.objects.select_related("seller", "product", "category", "photo")
    return offers.defer("description", "sent", "attributes", "search_text").in_bulk(set(ids))


def offer_subject(offer: Offer) -> Subject:
    return Subject(
        text=offer.title,
        url=reverse("product", query={"id": offer.product.public_id}),
        note=offer.seller.name,
        photo=offer.photo.sha256 if offer.photo else "",
        price=offer.price,
        currency=offer.currency,
    )


def summarise_pairs(pairs: dict[int, tuple[int, int]]) -> dict[int, Summary]:
    """From the two offers of each item."""
    offers = load_offers(offer for pair in pairs.values() for offer in pair)
    members = Offer.objects.filter(product__in={offer.product_id for offer in offers.values()})
    sizes = dict(members.values_list("product").annotate(Count("pk")).order_by())
    subjects = {
        pk: replace(offer_subject(offer), companions=sizes.get(offer.product_id, 1) - 1)
        for pk, offer in offers.items()
    }
    return {item: Summary((subjects[one], subjects[other])) for item, (one, other) in pairs.items()}
