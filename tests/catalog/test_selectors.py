import pytest

from catalog.models import Category, Offer
from catalog.products.membership import Cause, apply_groups
from catalog.selectors import offer_ids_by_name
from catalog.sellers import mark_own
from tests.support.searching import search_products


@pytest.fixture
def stocked(ingest):
    ingest(
        "seller,id,title,product_type\npartner,1,FOGÃO KX-200,Home > Kitchen\n"
        "own,2,Cozenza Stove KX200,Home > Kitchen\npartner,3,100% Cotton Towel,Homeware\n"
    )
    mark_own(name="own")
    stoves = list(Offer.objects.filter(external_id__in="12").values_list("pk", flat=True))
    apply_groups(groups=[stoves], cause=Cause("run", "1"))


@pytest.mark.parametrize("query", ["fogao", "kx200 Fogão", "KX-200", "stove\0"])
def test_search_ignores_case_accents_and_hyphens(stocked, query):
    (product,) = search_products(query)

    assert (product.title, product.offer_count) == ("FOGÃO KX-200", 2)


def test_search_takes_wildcards_literally(stocked):
    assert [product.title for product in search_products("%")] == ["100% Cotton Towel"]


def test_search_without_words_lists_live_products_largest_first(stocked):
    assert [product.offer_count for product in search_products("")] == [2, 1]


def test_search_within_a_category_includes_only_those_below_it(stocked):
    found = search_products(category=Category.objects.get(path="Home"))

    assert [product.offer_count for product in found] == [2]


def test_search_finds_a_product_by_an_id_that_redirects(stocked):
    merged = Offer.objects.get(external_id="2").founded_products.get()

    assert list(search_products(merged.public_id)) == [merged.redirect_to]


def test_offer_is_named_by_seller_and_id_together(stocked):
    found = offer_ids_by_name([("own", "2"), ("own", "1"), ("partner", "3"), ("own", "\0")])

    assert found.keys() == {("own", "2"), ("partner", "3")}


def test_search_finds_a_product_id_in_any_case(stocked):
    product = Offer.objects.get(external_id="3").product

    assert list(search_products(product.public_id.lower())) == [product]
