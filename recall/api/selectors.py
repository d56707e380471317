"""From the names in a request to the catalog's keys."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models.functions import Coalesce, Length

from catalog.categories.paths import CategoryTree, tidy_path
from catalog.models import Category, Offer, Product


def category_at(path: str) -> Category | None:
    """By its path in any case and spacing, a former path, or its id. Mostly without the tree."""
    path = tidy_path(path)
    if exact := Category.objects.filter(path=path).first():
        return exact
    # Compared here, because SQLite knows the case of ASCII letters only.
    as_long = Category.objects.alias(length=Length("path")).filter(length=len(path))
    respelled = next((each for each in as_long if each.path.lower() == path.lower()), None)
    return respelled or (CategoryTree().get(path) if path else None)


def product_of_offer(seller: str, name: str) -> int | None:
    offer = Offer.objects.filter(seller__name=seller, external_id=name)
    return next(iter(offer.values_list("product", flat=True)), None)


def offers_standing_for(public_ids: Collection[str]) -> dict[str, int]:
    """For each known id, an offer that the id follows.

    It is the same one after a merge, so a repeated event is still known as such. Events on a
    suspended seller's offer do not count, so that is the last choice.
    """
    named = Product.objects.filter(public_id__in=public_ids)
    products = list(named.values_list("public_id", "pk", "founder", Coalesce("redirect_to", "pk")))
    offers = Offer.objects.filter(product__in={product[3] for product in products})
    members = defaultdict(list)
    rows = offers.values_list("product", "pk", "imported_product", "seller__suspended_at")
    for product, offer, imported, suspended_at in rows:
        members[product].append((offer, imported, bool(suspended_at)))
    return {
        public_id: min(
            (suspended, imported != pk, offer != founder, offer)
            for offer, imported, suspended in members[now]
        )[-1]
        for public_id, pk, founder, now in products
        if members[now]
    }
