"""What the calls are about: the largest of each kind that the catalog has."""

from collections import Counter
from typing import Any
from uuid import uuid4

from django.db.models import Count, QuerySet

from access.models import User
from catalog.models import Category, Import, Offer, Photo, Product, Seller
from catalog.search.terms import read_words
from engines.versions.selectors import versions
from matcher import names
from matcher.models import Run
from recall.models import Shopper
from reviews.selectors import open_items
from reviews.services import record_decision

TITLES_READ = 5_000


def choose_subjects() -> dict[str, Any]:
    """It adds an admin and one answer."""
    sellers, categories = _by_size("seller"), _by_size("category")
    seller = Seller.objects.get(pk=sellers[0])
    offer = seller.offers.earliest("pk")
    largest = Product.objects.filter(redirect_to=None).order_by("-size", "pk")
    titles = Offer.objects.order_by("pk").values_list("title", flat=True)[:TITLES_READ]
    words = Counter(w for title in titles for w in read_words(title) if w.isalpha() and len(w) > 3)
    admin = User.objects.create_user(f"benchmark-{uuid4().hex[:8]}", role="admin")
    answered, item = open_items(names.QUEUE)[:2]
    decision = record_decision(item_id=answered.pk, curator=admin, verdict="different")
    paths = Category.objects.values_list("path", flat=True)
    return {
        "user_id": admin.pk,
        "admin": admin.username,
        "seller_id": seller.pk,
        "seller": seller.name,
        "small_seller_id": sellers[-1],
        "offer": offer.external_id,
        "title": " ".join(offer.title.split()[:3]),
        "common_word": words.most_common(1)[0][0],
        "product": largest[0].public_id,
        "product_offer": largest[0].offers.latest("pk").pk,
        "other_product": largest[1].public_id,
        "category_id": _first(categories),
        "category": _first(paths.filter(pk__in=categories[:1])),
        "other_category": _first(paths.filter(pk__in=categories[1:2])),
        "item_id": item.pk,
        "decision_id": decision.pk,
        "import_id": _first(Import.objects.order_by("-created").values_list("pk", flat=True)),
        "run": _first(Run.objects.order_by("-offers_moved").values_list("pk", flat=True)),
        "version": _first(versions(names.DECISION_MODEL).values_list("number", flat=True)),
        "shopper": _first(Shopper.objects.values_list("name", flat=True)),
        "sha256": _first(Photo.objects.values_list("sha256", flat=True)) or "0" * 64,
    }


def _by_size(field: str) -> list[int]:
    counts = Offer.objects.exclude(**{field: None}).values_list(field).annotate(n=Count("pk"))
    return [key for key, _ in counts.order_by("-n", field)]


def _first(values: "QuerySet[Any, Any] | list[int]") -> Any:
    return next(iter(values[:1]), 0)
