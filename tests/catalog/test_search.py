import random

import pytest
from django.db.models import Count

from catalog import extent, search, search_index
from catalog.models import Offer, Product, SearchText
from catalog.products import Cause, apply_groups
from catalog.search import find_products, page_of, search_products


@pytest.fixture
def regrouped(ingest):
    ingest("id,title\n" + "".join(f"{number},Bell {number}\n" for number in range(30)))
    keys, chance = list(Offer.objects.values_list("pk", flat=True)), random.Random(1)
    for _ in range(4):
        places = {pk: chance.randrange(20) for pk in keys}
        groups = [[pk for pk in keys if places[pk] == place] for place in range(20)]
        apply_groups(groups=groups, cause=Cause("run", "1"))


def test_products_know_their_size_through_merges_and_splits(regrouped):
    held = dict(Offer.objects.values_list("product").annotate(Count("pk")))

    assert dict(Product.objects.filter(redirect_to=None).values_list("pk", "size")) == held


@pytest.mark.parametrize(("query", "gathered"), [("", 100), ("bell", 100), ("bell", 5)])
def test_pages_hold_each_product_once_in_both_directions(regrouped, monkeypatch, query, gathered):
    monkeypatch.setattr(search, "MOST_GATHERED", gathered)
    found = find_products(query)
    pages = [page_of(found.products, length=4)]
    while pages[-1].after:
        pages.append(page_of(found.products, length=4, after=pages[-1].after))

    listed = [(-product.offer_count, product.pk) for page in pages for product in page.products]
    held = Offer.objects.values_list("product").annotate(size=Count("pk"))
    assert listed == sorted((-size, pk) for pk, size in held)
    assert [page_of(found.products, length=4, before=p.before) for p in pages[1:]] == pages[:-1]
    assert found.is_counted == (query != "" and gathered > 30)


def test_search_follows_offers_that_came_or_changed_after_indexing(ingest):
    ingest("id,title\nA,Brass bell\nB,Steel bell\nC,Floor pump\n")
    search_index.extend_index()

    ingest("id,title\nB,Steel horn\nC,Door bell\nD,Cow bell\n")

    assert SearchText.objects.count() == 3
    found = sorted(product.title for product in search_products("bell"))
    assert found == ["Brass bell", "Cow bell", "Door bell"]


def test_large_catalog_is_seldom_scanned_for_lost_work(ingest, monkeypatch):
    ingest("id,title\nA,Bell\n")
    answers = [False, True, False, True]
    pending = extent.sparingly(lambda: answers.pop(0))
    assert not pending()

    monkeypatch.setattr(extent, "LARGE_FROM", 1)

    assert [pending() for _ in range(4)] == [True, False, False, False]
