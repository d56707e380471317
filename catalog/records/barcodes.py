"""Which of the barcodes that a product's sellers give can be trusted to name it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from catalog.attributes.barcodes import names_a_product
from catalog.models import Offer
from catalog.models.offers import HAS_BARCODE
from catalog.records.votes import Option
from catalog.selectors import shown
from common.bulk import rows_among

MOST_RIVALS = 20

# For a barcode, the sellers who give it to each product.
Holders = Mapping[int, Collection[int]]


def holders_of(
    barcodes: Collection[str], live: Callable[[int | None], bool]
) -> defaultdict[str, dict[int, set[int]]]:
    carriers = shown(Offer.objects.filter(HAS_BARCODE))
    columns = carriers.values_list("gtin", "product", "seller", "category")
    holders: defaultdict[str, dict[int, set[int]]] = defaultdict(dict)
    for barcode, product, seller, category in rows_among(columns, "gtin", barcodes):
        if live(category):
            holders[barcode].setdefault(product, set()).add(seller)
    return holders


def rivals_for(barcodes: Collection[str]) -> set[int]:
    """The products that have these barcodes, but for one that only fills a required field."""
    shared = holders_of(barcodes, lambda _: True).values()
    return {key for products in shared if len(products) <= MOST_RIVALS for key in products}


def trusted(
    options: Sequence[Option], holders: Mapping[str, Holders], *, published: Collection[str]
) -> list[Option]:
    """Not one seller's against several others', nor one that as many give to another product."""
    best_rank, most = min(o.rank for o in options), max(o.score for o in options)
    is_ranked = any(option.rank != best_rank for option in options)

    def is_trusted(option: Option) -> bool:
        own = {offer.product_id for offer in option.offers}
        rivals = [len(by) for key, by in holders.get(option.key, {}).items() if key not in own]
        # Of two products with equal claims, the one that has it keeps it.
        needed = max(rivals, default=0) + (option.key not in published)
        is_outvoted = option.score == 1 < most and not (is_ranked and option.rank == best_rank)
        return names_a_product(option.key) and option.score >= needed and not is_outvoted

    return [option for option in options if is_trusted(option)]
