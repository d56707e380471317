import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Category, Seller
from common.progress import SILENT
from console.templatetags.frame import product_url
from feeds.importing.groups import import_groups
from matcher.selectors import Link

MARKUP = "<img src=x onerror=alert(1)>"


def titles(client, **query):
    results = client.get("/catalog", query).context["results"]
    return [result.title for result in results]


def count_queries(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)


def test_search_finds_by_words_ids_and_barcode_and_filters(as_curator, stock):
    kettle, _ = stock(
        {"title": "Chaleira elétrica", "gtin": "4006381333931", "product_type": "Home > Kitchen"},
        {"title": "Escova elétrica", "id": "BR-77", "seller": "Bazar"},
    )
    home, bazar = Category.objects.get(path="Home"), Seller.objects.get(name="Bazar")

    for query in ("ELETRICA chaleira", "4006381333931", kettle.product.public_id):
        assert titles(as_curator, q=query) == ["Chaleira elétrica"]
    assert titles(as_curator, q="BR-77") == ["Escova elétrica"]
    assert titles(as_curator, q="elétrica", category=home.pk) == ["Chaleira elétrica"]
    assert titles(as_curator, q="elétrica", seller=bazar.pk) == ["Escova elétrica"]


def test_pages_keep_the_search_and_miss_no_product(as_curator, stock):
    stock(*({"title": f"Kettle {number}"} for number in range(45)), {"title": "Toaster"})

    [place] = re.findall(r"\?q=kettle&amp;after=([\d-]+)", as_curator.get("/catalog?q=kettle").text)
    found = titles(as_curator, q="kettle") + titles(as_curator, q="kettle", after=place)
    assert sorted(found) == sorted(f"Kettle {number}" for number in range(45))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"q": "teapot"}, "No product matches"),
        ({"q": "a\0"}, "Null characters"),
        ({"q": "a" * 2000}, "at most 1000"),
        ({"category": "9" * 30}, "Select a valid choice"),
        ({"after": "last", "before": "9" * 30 + "-1"}, "Kettle"),
    ],
)
def test_odd_search_gets_an_answer(as_curator, stock, query, message):
    stock({"title": "Kettle"})

    assert message in as_curator.get("/catalog", query).text


def test_product_marks_the_best_offer_that_can_be_bought(as_curator, stock, group):
    offers = stock(
        {"title": "Dear kettle", "price": "30"},
        {"title": "Fair kettle", "price": "20"},
        {"title": "Gone kettle", "price": "10", "availability": "out of stock"},
    )
    group(offers)

    page = as_curator.get(product_url(offers[0].product)).text

    [best_row] = [row for row in page.split("<tr") if row.startswith(' class="is-best"')]
    assert "Fair kettle" in best_row


def test_merged_id_redirects_until_the_merge_is_undone(as_curator, stock, group):
    first, second = stock({"title": "Kettle"}, {"title": "Water kettle"})
    group([first, second])

    merged = as_curator.get(product_url(second.product), follow=True)
    assert [status for _, status in merged.redirect_chain] == [302]
    assert merged.context["product"] == first.product
    assert "was merged into this product" in merged.text

    group([first], [second])
    assert as_curator.get(product_url(second.product)).context["product"] == second.product


@pytest.mark.parametrize("public_id", ["..", "a/b?c#d&e", "número 7"])
def test_any_imported_id_has_a_page_that_says_so(as_curator, stock, public_id):
    offer, _ = stock({"title": "Kettle"}, {"title": "Water kettle"})
    groups = f"seller,id,product\nAcme,A0,{public_id}\nAcme,A1,{public_id}\n"
    import_groups(io.BytesIO(groups.encode()), progress=SILENT)
    offer.refresh_from_db()

    response = as_curator.get(product_url(offer.product))

    assert response.context["product"].public_id == public_id
    assert response.text.count("Imported</span> in this product") == 2


@pytest.mark.parametrize("public_id", ["", "P-UNKNOWN", "\0"])
def test_unknown_product_is_not_found(as_curator, public_id):
    response = as_curator.get("/catalog/product", {"id": public_id})

    assert response.status_code == 404
    assert "There is no such page" in response.text


def test_sellers_text_stays_text(as_curator, stock):
    columns = ("title", "seller", "id", "brand", "mpn", MARKUP)
    [offer] = stock(dict.fromkeys(columns, MARKUP) | {"product_type": "<img src=x", "price": "5"})

    for url in ("/catalog", f"/catalog?q={MARKUP}", product_url(offer.product), "/policies"):
        page = as_curator.get(url).text
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page


def test_more_offers_take_no_more_queries(as_curator, stock, group):
    def rows(count):
        return [
            {"title": f"Kettle {n}", "seller": f"Shop {n}", "price": "9", "product_type": f"C{n}"}
            for n in range(count)
        ]

    few = stock(*rows(2))
    group(few)
    urls = ("/", "/catalog", "/policies", product_url(few[0].product))
    before = [count_queries(as_curator, url) for url in urls]

    group(few + stock(*rows(30))[:15])

    assert [count_queries(as_curator, url) for url in urls] == before


def test_each_offer_names_its_strongest_tie(as_curator, stock, group, monkeypatch):
    one, two, three = offers = stock(*[{"title": "Kettle"}] * 3)
    group(offers)
    links = [
        Link(one.pk, two.pk, 0.4, confirmed=True),
        Link(one.pk, three.pk, 0.7, confirmed=False),
        Link(two.pk, three.pk, 0.9, confirmed=False),
    ]
    monkeypatch.setattr("console.selectors.product_links", lambda offer_ids: links)

    page = as_curator.get(product_url(one.product)).text

    ties = re.findall(r">(Curator|Model)</span> (.*same as #\d)", page)
    assert ties == [
        ("Curator", "same as #2"),
        ("Curator", "same as #1"),
        ("Model", "90% same as #2"),
    ]
