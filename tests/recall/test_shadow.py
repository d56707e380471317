import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.policies.services import set_policies
from publishing.publisher import publish_waiting
from tests.recall.test_api import api, product  # noqa: F401


@pytest.fixture
def shop(storefront):
    """Nothing is published yet."""
    return storefront.stock().campers().build()


def put_in_shadow(path):
    set_policies(values={"shadow": "true"}, category=path)


def test_storefront_gets_nothing_from_a_department_in_shadow(api, shop):  # noqa: F811
    publish_waiting()
    assert api.ids("search", q="camping tent")
    put_in_shadow("Outdoors")

    recommended = api.ids("recommendations", user="stranger", limit=8)
    assert len(recommended) == 8
    assert all(name.startswith(("kettle", "mug")) for name in recommended)
    assert api.ids("search", q="camping tent") == []
    assert shop.found("camping tent"), "curators still see it"
    api.get("similar-products", 404, product=product(shop, "tent0"))


def test_merge_with_an_offer_in_shadow_hides_that_offer(api, shop):  # noqa: F811
    put_in_shadow("Outdoors > Shelter")
    shop.group(["tent0", "kettle0"])
    publish_waiting()

    found = api.ids("search", q="electric kettle")
    assert "kettle1" in found
    assert "tent0" not in found
    results = api.get("recommendations", viewed=product(shop, "tent1"))["results"]
    assert results[0]["id"].startswith("stove")
    assert results[0]["why"]["source_product"] is None


def test_published_product_keeps_its_id_and_place_when_a_hidden_offer_joins(api, shop):  # noqa: F811
    put_in_shadow("Outdoors > Shelter")
    publish_waiting()
    published = product(shop, "kettle0")
    shop.group(["tent0", "kettle0"])
    publish_waiting()

    results = api.get("search", q="electric kettle", limit=20)["results"]
    assert {each["id"]: each["product"] for each in results}["kettle0"] == published
    assert "tent0" not in api.ids("search", q="camping tent")
    assert api.get("similar-products", product=published)["product"] == published


def test_no_product_is_named_before_the_feed_has_named_it(api, shop):  # noqa: F811
    shop.group(["mug0", "mug1"])
    publish_waiting()
    shop.group(["mug0"], ["mug1"])
    shop.send("fresh", title="Ceramic mug, glazed")
    shop.visit("ann", "fresh")
    shop.build()

    def told():
        found = api.get("search", q="ceramic mug", limit=30)["results"]
        similar = api.get("similar-products", product=product(shop, "mug2"), limit=30)["results"]
        offered = api.get("recommendations", user="ann", limit=30)["results"]
        sources = {each["why"]["source_product"] for each in offered}
        return {each["product"] for each in found + similar + offered}, sources - {None}

    new = {product(shop, "fresh"), product(shop, "mug1")}
    named, sources = told()
    assert product(shop, "mug0") in named
    assert not new & (named | sources)
    api.get("similar-products", 404, seller="shop", id="fresh")

    publish_waiting()
    named, sources = told()
    assert new <= named
    assert sources == {product(shop, "fresh")}
    assert api.ids("similar-products", seller="shop", id="fresh")


def test_shadow_mode_adds_two_queries_to_a_recommendation(api, shop):  # noqa: F811
    put_in_shadow("Home")
    publish_waiting()
    api.ids("recommendations", user="camper0", limit=5)

    with CaptureQueriesContext(connection) as queries:
        assert len(api.ids("recommendations", user="camper0", limit=5)) == 5
    assert len(queries) == 8
