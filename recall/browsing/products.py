"""A product's place in the network."""

from collections.abc import Sequence
from dataclasses import dataclass

from access.models import User
from catalog.models import Offer
from recall.browsing.record import Answer, answers_on_product
from recall.builds import NotBuilt
from recall.serving.lookups import similar_products
from recall.serving.summaries import ProductList
from recall.serving.tags import Tag, tags_of_offer

SIMILAR_SHOWN = 8
TAGS_SHOWN = 30


@dataclass(frozen=True)
class Place:
    tags: list[Tag]
    similar: ProductList
    answers: list[Answer]


def product_in_network(offers: Sequence[Offer], reader: User) -> Place | None:
    """From one product's offers. None until the network is built."""
    try:
        # The oldest offer is the likeliest to have been there at the last build.
        tags = tags_of_offer(min(offer.pk for offer in offers))
        similar = similar_products(offers[0].product_id, limit=SIMILAR_SHOWN)
    except NotBuilt:
        return None
    answers = answers_on_product({offer.pk for offer in offers}, reader)
    # Its place in the list would tell the answer.
    blind = {a.about.product_id for a in answers if a.is_hidden and isinstance(a.about, Offer)}
    similar = [each for each in similar if each.card.product_key not in blind]
    return Place(tags[:TAGS_SHOWN], ProductList.of_results(similar), answers)
