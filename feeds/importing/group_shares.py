"""Cutting a large file of groups into shares that can be stored one after another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from catalog.models import Product
from catalog.products import membership as products
from common.bulk import BATCH_SIZE, batches


def independent_shares(wanted: Mapping[int, str]) -> Iterator[dict[int, str]]:
    """Rows that take offers from or to the same product stay together, in the file's order."""
    leaders: dict[int | str, int | str] = {}

    def leader(key: int | str) -> int | str:
        while (above := leaders.get(key, key)) != key:
            leaders[key] = leaders.get(above, above)
            key = above
        return key

    def tie(public_id: str, *product_ids: int | None) -> None:
        for product in filter(None, product_ids):
            leaders[leader(product)] = leader(public_id)

    for batch in batches(wanted):
        for offer, membership in products.memberships(batch).items():
            tie(wanted[offer], *membership)
    named = Product.objects.values_list("public_id", "pk", "redirect_to")
    for public_ids in batches(set(wanted.values())):
        for row in named.filter(public_id__in=public_ids):
            tie(*row)

    together = defaultdict(list)
    for offer, public_id in wanted.items():
        together[leader(public_id)].append(offer)
    share: dict[int, str] = {}
    for offers in together.values():
        share |= {offer: wanted[offer] for offer in offers}
        if len(share) >= BATCH_SIZE:
            yield share
            share = {}
    if share:
        yield share
