"""What a seller sees of an offer in shadow: what was last published, or else what was sent."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Count

from catalog.models import Category, Offer, Product, Seller
from catalog.selectors import shown
from publishing.models import PublishedOffer, Version
from publishing.stored_records import load_records, published_records
from publishing.withheld import Shadow


class Known(NamedTuple):
    product: str | None
    other_offers: int
    category: str | None
    title: str | None = None


def last_known(offer_ids: Collection[int]) -> dict[int, Known]:
    """For those of a page of offers that shadow mode keeps back."""
    if not (keys := Shadow().offers(offer_ids)):
        return {}
    return _as_sent(keys) | _as_published(keys)


def is_withheld(public_id: str) -> bool:
    """Whether this id, or the product that it was merged into, is kept back."""
    if "\0" in public_id or not (shadow := Shadow()):
        return False
    named = Product.objects.filter(public_id=public_id).values_list("pk", "redirect_to").first()
    keys = list(filter(None, named or ()))
    if shadow.products(keys):
        return True
    offers = Offer.objects.filter(product__in=keys)
    # The publisher has no opinion on a product of withdrawn offers.
    places = offers.values_list("category", flat=True)
    return not shown(offers).exists() and any(map(shadow.covers, places))


def last_known_product(public_id: str, *, seller_id: int) -> dict[str, Any] | None:
    """A product as `describe_product` gives it, or with `merged_into`. None if none is known."""
    product = Product.objects.filter(public_id=public_id).first()
    if product is None:
        return None
    version = Version.objects.filter(until=None, product_key=product.pk).first()
    record = load_records([version])[version.pk] if version else _sent_record(product)
    if record is None:
        return None
    if record["redirect_to"]:
        return {"id": public_id, "merged_into": record["redirect_to"]}
    seller, best = Seller.objects.get(pk=seller_id).name, record["best_offer"]
    has_won = bool(best) and best["seller"] == seller
    return {
        "id": public_id,
        "title": record["title"],
        "offer_count": len(record["offers"]),
        "your_offers": [each["id"] for each in record["offers"] if each["seller"] == seller],
        "best_offer_is_yours": has_won,
        "your_best_offers": {best["condition"]: best["id"]} if has_won else {},
    }


def _sent_record(product: Product) -> dict[str, Any] | None:
    listed = shown(product.imported_offers.all()).order_by("-seller__is_own", "pk")
    if not (rows := list(listed.values_list("title", "seller__name", "external_id"))):
        return None
    offers = [{"seller": seller, "id": name} for _, seller, name in rows]
    return {"redirect_to": None, "title": rows[0][0], "best_offer": None, "offers": offers}


def _as_sent(keys: Collection[int]) -> dict[int, Known]:
    offers = Offer.objects.filter(pk__in=keys)
    listed = shown(Offer.objects.filter(imported_product__in=offers.values("imported_product")))
    sizes = dict(listed.values_list("imported_product__public_id").annotate(Count("pk")))
    rows = offers.values_list(
        "pk", "imported_product__public_id", "withdrawn_at", "sent_category__path"
    )
    return {
        pk: Known(product, max(0, sizes.get(product, 0) - (withdrawn_at is None)), category)
        for pk, product, withdrawn_at, category in rows
    }


def _as_published(keys: Collection[int]) -> dict[int, Known]:
    offers = list(PublishedOffer.objects.filter(pk__in=keys))
    records = published_records({offer.product_key for offer in offers})
    categories = Category.with_retired.filter(pk__in={each.category_key or 0 for each in offers})
    paths: dict[int | None, str] = dict(categories.values_list("pk", "path"))
    return {
        offer.pk: Known(
            record["id"], len(record["offers"]) - 1, paths.get(offer.category_key), record["title"]
        )
        for offer in offers
        if (record := records.get(offer.product_key))
    }
