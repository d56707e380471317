import random

import pytest
from django.db.models import Count

from catalog import extent
from catalog.models import Offer, Product, SearchText, Seller
from catalog.products.membership import Cause, apply_groups
from catalog.search import index
from catalog.search.products import find_products, page_of
from tests.support.searching import search_products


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


@pytest.mark.parametrize(
    ("query", "gathered", "common"),
    [("", 100, 9), ("bell", 100, 9), ("bell", 5, 9), ("bell", 5, 99)],
)
def test_pages_hold_each_product_once_in_both_directions(
    regrouped, monkeypatch, query, gathered, common
):
    monkeypatch.setattr("catalog.search.products.COMMON_IN_HEAD", common)
    monkeypatch.setattr("catalog.search.products.MOST_GATHERED", gathered)
    found = find_products(query)
    pages = [page_of(found.products, length=4)]
    while pages[-1].after:
        pages.append(page_of(found.products, length=4, after=pages[-1].after))

    listed = [(-product.offer_count, product.pk) for page in pages for product in page.products]
    held = Offer.objects.values_list("product").annotate(size=Count("pk"))
    assert listed == sorted((-size, pk) for pk, size in held)
    assert [page_of(found.products, length=4, before=p.before) for p in pages[1:]] == pages[:-1]
    assert found.is_counted == (query != "" and gathered > 30)


def test_sellers_offers_are_found_behind_many_others_with_the_word(regrouped, ingest, monkeypatch):
    monkeypatch.setattr("catalog.search.products.MOST_GATHERED", 2)
    ingest("id,title\nA,Cow bell\n", seller="farm")
    index.extend_index()

    found = search_products("bell", seller=Seller.objects.get(name="farm"))

    assert [product.title for product in found] == ["Cow bell"]


def test_search_follows_offers_that_came_or_changed_after_indexing(ingest):
    ingest("id,title\nA,Brass bell\nB,Steel bell\nC,Floor pump\n")
    index.extend_index()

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


TITLES = {
    "joined": "Samsung Galaxy S21 256GB",
    "spaced": "Apple iPhone 13, 256 GB",
    "small": "Kingston card 256 MB for 8 GB cameras",
    "drink": "Coca Cola 1,5 L",
    "jeans": "Levi’s jeans",
    "book": "Learning C++",
    "screen": "LG OLED TV 55",
    "bell": "Brass bell",
    "belt": "Leather belt",
}
QUERIES = {
    "256gb": ("joined spaced", ""),
    "256 GB": ("joined spaced", ""),
    "galaxy, samsung": ("joined", ""),
    "samsung,galaxy": ("joined", ""),
    '"samsung galaxy"': ("joined", ""),
    "“iphone 13” (apple)": ("spaced", ""),
    "'brass bell'.": ("bell", ""),
    "coca-cola 1.5l": ("drink", ""),
    "levi's": ("jeans", ""),
    "tv 55 lg": ("screen", ""),
    "c++": ("book", ""),
    "samsng": ("joined", "samsung"),
    "smasung galaxxy 256gb": ("joined", "samsung galaxy 256gb"),
    "kingstun": ("small", "kingston"),
    "levis": ("jeans", "levi’s"),
    "cocacola": ("drink", "coca cola"),
    "iphone13": ("spaced", "iphone 13"),
    "galaxy/samsung": ("joined", "galaxy samsung"),
    "leather bell": ("belt", "leather belt"),
    "galaxy s22": ("", ""),
    "iphone 128gb": ("", ""),
    "samsung jeans": ("", ""),
    "xylophone": ("", ""),
    "(.*)[\\": ("", ""),
}


@pytest.mark.parametrize("is_indexed", [False, True])
def test_search_forgives_punctuation_spacing_and_a_slip_but_no_digit(ingest, is_indexed):
    ingest("id,title\n" + "".join(f'{n},"{t}"\n' for n, t in enumerate(TITLES.values())))
    if is_indexed:
        index.extend_index()

    def outcome(query):
        found = find_products(query)
        titles = set(found.products.values_list("offers__title", flat=True))
        return " ".join(name for name in TITLES if TITLES[name] in titles), found.respelled

    assert {query: outcome(query) for query in QUERIES} == QUERIES


def test_both_search_pages_say_what_they_sought_instead(ingest, client, curator):
    ingest("id,title\nA,Brass bell\nB,Floor pump\n")
    client.force_login(curator)
    bell = Offer.objects.get(external_id="A").product.public_id

    for url in ("/catalog", "/catalog/product/merge"):
        page = client.get(url, {"id": bell, "q": "flor pump"}).text
        assert "results for “<bdi>floor pump</bdi>”" in page
        assert "Floor pump" in page
