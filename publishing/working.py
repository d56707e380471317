"""Products' records as the working catalog has them: what is published, or would be."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from catalog.models import Offer
from catalog.policies.services import PolicyBook, load_policies
from catalog.records.composing import Composer
from common.bulk import attach_related
from publishing.records import OFFER_COLUMNS, as_published
from publishing.stored_records import published_records


def own_first(offer: Offer) -> tuple[bool, int]:
    """The order of `product_offers`."""
    return not offer.seller.is_own, offer.pk


def with_related(offers: Iterable[Offer]) -> list[Offer]:
    """Ready to be composed, and in that order."""
    loaded = list(offers)
    # With a join, each offer would get a seller and a category of its own, which doubles the time.
    attach_related(loaded, "seller", "category", "photo")
    return sorted(loaded, key=own_first)


def records_of(product_keys: Collection[int], policies: PolicyBook | None = None) -> Composer:
    """Of those that hold an offer."""
    offers = defaultdict(list)
    for offer in with_related(
        Offer.objects.filter(product__among=product_keys).only(*OFFER_COLUMNS)
    ):
        offers[offer.product_id].append(offer)
    return compose(offers, policies)


def compose(offers: Mapping[int, Sequence[Offer]], policies: PolicyBook | None = None) -> Composer:
    """From each product's offers, in the order of `product_offers`."""
    records = published_records(offers, offers=False)
    published = {key: as_published(record) for key, record in records.items()}
    return Composer(offers, policies or load_policies(), published=published)
