from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from catalog.models import Import, Offer, Product, Seller
from common.bulk import batches, rows_matching

OfferName = tuple[str, str]

_NAME_FIELDS = ("seller_id", "external_id")


def suspended_sellers() -> QuerySet[Seller, int]:
    """Their keys, as a subquery: it spares a query of offers the join."""
    return Seller.objects.exclude(suspended_at=None).order_by().values_list("pk", flat=True)


def unreverted() -> QuerySet[Offer]:
    """The offers that pages count. A reverted import's keep their rows, and nothing else."""
    return Offer.objects.filter(is_reverted=False)


def counted(offers: QuerySet[Offer] | None = None) -> QuerySet[Offer]:
    """The offers that are evidence: all but suspended sellers' and those of reverted imports."""
    return (Offer.objects.all() if offers is None else offers).exclude(
        Q(seller__in=suspended_sellers()) | Q(is_reverted=True)
    )


def shown(offers: QuerySet[Offer] | None = None) -> QuerySet[Offer]:
    """The offers that a storefront may show: neither withdrawn nor suspended."""
    return counted(offers).filter(withdrawn_at=None)


def offer_ids_by_name(names: Iterable[OfferName]) -> dict[OfferName, int]:
    """The key of each offer, named by seller and id. Unknown names are left out."""
    return {name: values[0] for name, values in offer_values_by_name(names, "pk").items()}


def offer_names(offer_ids: Iterable[int]) -> dict[int, OfferName]:
    columns = Offer.objects.values_list("pk", "seller__name", "external_id")
    return {row[0]: row[1:] for batch in batches(offer_ids) for row in columns.filter(pk__in=batch)}


def offer_values_by_name(
    names: Iterable[OfferName], *fields: str
) -> dict[OfferName, tuple[Any, ...]]:
    found = {}
    for batch in batches({name for name in names if "\0" not in name[0] + name[1]}):
        named = Seller.objects.filter(name__in={seller for seller, _ in batch})
        sellers = dict(named.values_list("name", "pk"))
        keys = {(sellers[name[0]], name[1]): name for name in batch if name[0] in sellers}
        if keys:
            offers = Offer.objects.filter(pk__in=rows_matching(Offer, _NAME_FIELDS, keys))
            for row in offers.values_list(*_NAME_FIELDS, *fields):
                found[keys[row[:2]]] = row[2:]
    return found


def with_a_price_due() -> QuerySet[Offer]:
    """The listed offers whose sale should have started or ended."""
    return Offer.objects.filter(price_due_at__lte=timezone.now(), withdrawn_at=None)


def resolve_product(public_id: str) -> Product | None:
    """The product that an id names today: itself, or the one it was merged into."""
    if "\0" in public_id:
        return None
    product = Product.objects.select_related("redirect_to").filter(public_id=public_id).first()
    return product and (product.redirect_to or product)


def product_offers(product: Product, *related: str) -> list[Offer]:
    """A product's offers, the shop's own first and then the oldest."""
    offers = product.offers.select_related("seller", "category", *related)
    return list(offers.order_by("-seller__is_own", "pk"))


def unfinished_imports() -> QuerySet[Import]:
    """Those of which only some batches are stored."""
    return Import.objects.exclude(storing_at=None)
