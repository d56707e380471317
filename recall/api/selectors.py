"""From the names in a request to the catalog's keys."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models.functions import Coalesce, Length

from catalog.categories import tidy_path
from catalog.models import Category, Offer, Product


def category_at(path: str) -> Category | None:
    """In any case and spacing, without loading the tree."""
    path = tidy_path(path)
    if exact := Category.objects.filter(path=path).first():
        return exact
    # Compared here, because SQLite knows the case of ASCII letters only.
    as_long = Category.objects.alias(length=Length("path")).filter(length=len(path))
    return next((each for each in as_long if each.path.lower() == path.lower()), None)


def product_keys(public_ids: Collection[str]) -> dict[str, int]:
    """The product that each known id names today: itself, or the one it was merged into."""
    named = Product.objects.filter(public_id__in=public_ids)
    return dict(named.values_list("public_id", Coalesce("redirect_to", "pk")))


def product_of_offer(seller: str, name: str) -> Product | None:
    return Product.objects.filter(offers__seller__name=seller, offers__external_id=name).first()


def offers_standing_for(public_ids: Collection[str]) -> dict[str, int]:
    """For each known id, an offer that the id follows.

    It is the same one after a merge, so a repeated event is still known as such.
    """
    named = Product.objects.filter(public_id__in=public_ids)
    products = list(named.values_list("public_id", "pk", "founder", Coalesce("redirect_to", "pk")))
    offers = Offer.objects.filter(product__in={product[3] for product in products})
    members = defaultdict(list)
    for product, offer, imported in offers.values_list("product", "pk", "imported_product"):
        members[product].append((offer, imported))
    return {
        public_id: min(
            (imported != pk, offer != founder, offer) for offer, imported in members[now]
        )[-1]
        for public_id, pk, founder, now in products
        if members[now]
    }
