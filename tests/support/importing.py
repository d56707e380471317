"""Fixtures that fill the catalog from a few lines of text."""

import io

import pytest

from catalog.models import Offer
from feeds.importing.groups import import_groups
from feeds.importing.offers import import_offers


@pytest.fixture
def ingest(db):
    """Import text as an offers file from the seller "shop"."""

    def run(text, **options):
        return import_offers(io.BytesIO(text.encode()), **{"seller": "shop", **options})

    return run


@pytest.fixture
def ingest_groups(db):
    """Import {offer id: product id} for the seller "shop"."""

    def run(**products):
        rows = "".join(f"shop,{name},{product}\n" for name, product in products.items())
        return import_groups(io.BytesIO(f"seller,id,product\n{rows}".encode()))

    return run


@pytest.fixture
def offers(ingest):
    """The keys of five offers named a to e, oldest first, each a product of its own."""
    ingest("id,title\n" + "".join(f"{name},Offer {name}\n" for name in "abcde"))
    return dict(Offer.objects.order_by("pk").values_list("external_id", "pk"))


@pytest.fixture
def product_ids(db):
    """A function that gives each offer's public product id as it is now."""
    return lambda: dict(Offer.objects.values_list("external_id", "product__public_id"))
