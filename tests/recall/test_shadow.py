from catalog.policies import set_policies
from publishing.publisher import publish_waiting
from tests.recall.test_api import api, product, shop  # noqa: F401


def put_in_shadow(path):
    set_policies(values={"shadow": "true"}, category=path)


def test_storefront_gets_nothing_from_a_department_in_shadow(api, shop):  # noqa: F811
    put_in_shadow("Outdoors")

    recommended = api.ids("recommendations", user="stranger", limit=8)
    assert len(recommended) == 8
    assert all(name.startswith(("kettle", "mug")) for name in recommended)
    assert api.ids("search", q="camping tent") == []
    assert shop.found("camping tent"), "curators still see it"
    api.get("similar-products", 404, product=product(shop, "tent0"))


def test_merge_with_an_offer_in_shadow_hides_an_unpublished_product(api, shop):  # noqa: F811
    put_in_shadow("Outdoors > Shelter")
    shop.group(["tent0", "kettle0"])

    found = api.ids("search", q="electric kettle")
    assert "kettle1" in found
    assert not {"tent0", "kettle0"} & set(found)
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
