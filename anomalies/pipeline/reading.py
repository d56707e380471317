"""Reads offers in the plain form that the algorithms take, without what curators marked wrong."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from django.db.models import Case, FloatField, Q, QuerySet, When
from django.db.models.functions import Cast, Left

from anomalies import names
from anomalies.core.offer import UNFILED, PlainOffer
from anomalies.core.prices import product_gap
from anomalies.core.wording import DESCRIPTION_CHARACTERS
from catalog.models import Category, Offer, SplitRule
from catalog.selectors import counted
from common.arrays import Floats
from common.bulk import batches
from engines.encoders.covers import REAL_PHOTO
from engines.encoders.photo_vectors import PhotoVectors
from engines.runs.selectors import workable

_PRICE = Case(When(price_is_wrong=False, price__gt=0, then=Cast("price", FloatField())))


def filed_offers(outside_tree: Collection[int]) -> QuerySet[Offer]:
    return workable(counted(), names.JOB).exclude(category=None).exclude(category__in=outside_tree)


def tree_edits() -> list[object]:
    """The shape that admins gave the tree, without its names. Empty while they gave it none."""
    untouched = Q(origin=Category.Origin.FEED, is_retired=False)
    shaped = Category.with_retired.exclude(untouched).order_by("pk")
    return [
        *shaped.values_list("pk", "parent", "is_retired"),
        *SplitRule.objects.values_list("category", "part", "words"),
    ]


def load_offers(offer_ids: Sequence[int], outside_tree: Collection[int]) -> list[PlainOffer]:
    """In the order of the sorted ids. A seller's own name for a category counts as none."""
    columns = Offer.objects.order_by("pk").values_list(
        "pk",
        "title",
        "category",
        Left("description", DESCRIPTION_CHARACTERS),
        _PRICE,
        "currency",
        REAL_PHOTO,
        "brand",
    )
    return [
        PlainOffer(
            pk, title, UNFILED if category is None or category in outside_tree else category, *rest
        )
        for batch in batches(sorted(offer_ids))
        for pk, title, category, *rest in columns.filter(pk__in=batch)
    ]


def photo_rows(offers: Sequence[PlainOffer], vectors: PhotoVectors | None) -> Floats | None:
    """A row for each offer, of zeros where it has no photo; None if none has."""
    shown = np.array([each.photo for each in offers])
    if vectors is None or not shown.any():
        return None
    known = vectors.load(shown[shown > 0].tolist())
    rows = np.zeros((len(offers), known.shape[1]), np.float32)
    rows[shown > 0] = known
    return rows


def product_gaps(offers: Sequence[PlainOffer]) -> Floats:
    """Each price against its product's other prices in the same currency and condition."""
    priced = Offer.objects.filter(pk__in=[each.id for each in offers if each.price])
    peers = counted().filter(product__in=priced.values("product"))
    prices: dict[tuple[object, ...], dict[int, float]] = defaultdict(dict)
    for pk, price, product, currency, condition in peers.values_list(
        "pk", _PRICE, "product", "currency", "condition"
    ):
        if price:
            prices[product, currency, condition or "new"][pk] = price
    alike = {pk: group for group in prices.values() for pk in group}
    return np.array(
        [
            product_gap(
                each.price, [price for pk, price in alike.get(each.id, {}).items() if pk != each.id]
            )
            for each in offers
        ]
    )
