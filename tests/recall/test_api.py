import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from access.keys import issue_key, issue_storefront_key
from jobs.models import Job
from publishing.publisher import publish_waiting
from recall.api import limits
from recall.api.urls import urlpatterns
from recall.models import Shopper, ShopperEvent
from recall.serving.current import current_ranker
from tests.support.recalling import START

ODD_NAME = "../ana/é 買?&=+"


class Api:
    def __init__(self, key):
        self.client = Client(headers={"Authorization": f"Bearer {key}"})

    def get(self, address, status=200, **query):
        response = self.client.get(f"/api/v1/{address}", query)
        assert response.status_code == status, response.text
        return response.json()

    def ids(self, address, **query):
        return [result["id"] for result in self.get(address, **query)["results"]]

    def send(self, body, content_type="application/json", **options):
        return self.client.generic("POST", "/api/v1/events", body, content_type, **options)

    def post(self, *events):
        response = self.send(json.dumps({"events": events}))
        assert response.status_code == 200, response.text
        return response.json()

    def erase(self, user):
        return self.client.delete("/api/v1/users", query_params={"user": user}).status_code


@pytest.fixture
def api(db):
    return Api(issue_storefront_key())


@pytest.fixture
def shop(storefront):
    storefront.stock().campers().build()
    publish_waiting()
    return storefront


def view(user, offer, **changes):
    event = {"user": user, "seller": "shop", "id": offer, "event": "view"}
    return event | {"timestamp": START + 1_000} | changes


def product(shop, name):
    return shop.offer(name).product.public_id


def test_every_address_is_closed_to_all_but_a_storefront(api, client):
    seller = Api(issue_key(seller_id=1)).client
    for pattern in urlpatterns:
        for method in ("get", "post", "delete"):
            address = f"/api/v1/{pattern.pattern}"
            statuses = [getattr(each, method)(address).status_code for each in (client, seller)]
            assert statuses == [401, 403]
    assert "seller's key" in api.get("offers", 403)["detail"]


def test_before_the_first_build_events_are_taken_and_questions_must_wait(api, storefront):
    storefront.stock()

    response = api.client.get("/api/v1/recommendations?user=ana")

    assert (response.status_code, response.headers["Retry-After"]) == (503, "30")
    assert response.headers["Content-Type"] == "application/problem+json"
    assert api.post(view("ana", "tent0"))["created"] == 1


def test_posted_event_changes_the_next_answer_and_says_why(api, shop):
    before = api.get("recommendations", user=ODD_NAME, limit=3)["results"]
    api.post(view(ODD_NAME, "tent0"))
    after = api.get("recommendations", user=ODD_NAME, limit=3)["results"]

    assert [result["why"]["kind"] for result in before] == ["popular"] * 3
    assert [result["id"] for result in after] == shop.recommended(ODD_NAME, 3)
    assert after[0]["product"] == product(shop, after[0]["id"])
    assert after[0]["title"] == shop.offer(after[0]["id"]).title
    assert after[0]["why"]["source_product"] == product(shop, "tent0")
    assert after[0]["why"]["text"].startswith("You viewed “Arvo Camping tent")


def test_batch_is_repeatable_and_its_bad_events_are_named(api, storefront):
    storefront.stock()
    batch = [
        view(7, "tent0", product=None),
        view("ana", "nothing"),
        view("ana", "tent0", timestamp="2999-01-01"),
        view("ana", "tent0", timestamp=None),
        view("ana", "tent0", product="P-1"),
        view("ana", None, seller=None, product="P-1"),
        view("a\0na", "tent0"),
        view("ana", "\ud800"),
        view(["ana"], "tent0"),
        "view",
        None,
    ]

    first, again = api.post(*batch), api.post(*batch)

    assert [(each["created"], each["unchanged"]) for each in (first, again)] == [(1, 0), (0, 1)]
    assert [entry["index"] for entry in first["rejected"]] == list(range(1, len(batch)))
    causes = ["no offer", "future", "timestamp", "either product", "no product"]
    assert all(cause in e["reason"] for cause, e in zip(causes, first["rejected"], strict=False))
    assert Shopper.objects.get().name == "7"


def test_event_by_product_is_not_doubled_by_a_merge_between_two_tries(api, storefront):
    storefront.stock()
    event = view("ana", None, seller=None, product=product(storefront, "tent3"))

    api.post(event)
    storefront.group(["tent0", "tent3"])

    assert api.post(event)["unchanged"] == 1
    assert ShopperEvent.objects.get().offer.external_id == "tent3"


@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        *((body, {}, 400) for body in ("", "{", "null", "[]", '{"events": 1}', b"\xff\xfe\xfd")),
        ("[" * 100_000, {}, 400),
        ('{"events": [' + "9" * 10_000 + "]}", {}, 400),
        (json.dumps({"events": [{}] * (limits.EVENTS + 1)}), {}, 413),
        (" " * (limits.BODY_BYTES + 1), {}, 413),
        ("user=ana", {"content_type": "text/plain"}, 415),
        ("{}", {"headers": {"Transfer-Encoding": "chunked"}}, 411),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_body_is_a_problem(api, body, options, status):
    response = api.send(body, **options)

    assert (response.status_code, response.json()["status"]) == (status, status)


@pytest.mark.parametrize(
    ("address", "query", "cause"),
    [
        ("recommendations", {"user": "a\0"}, "user: Null"),
        ("recommendations", {"viewed": ["a\0"]}, "viewed: Null"),
        ("recommendations", {"viewed": ["a"] * 101}, "no more than 100"),
        ("recommendations", {"viewed": "a", "user": "b"}, "not both"),
        ("recommendations", {"user_id": "ana"}, "no parameter 'user_id'"),
        ("recommendations", {"limit": 101}, "limit"),
        ("recommendations", {"limit": "all"}, "limit"),
        ("recommendations", {"method": "magic"}, "method"),
        ("recommendations", {"category": "Nowhere"}, "whole path"),
        ("similar-products", {"id": "tent0"}, "either product"),
        ("similar-users", {}, "user"),
        ("search", {"q": "x" * 1_001}, "q"),
    ],
)
def test_wrong_query_is_named(api, address, query, cause):
    assert cause in api.get(address, 400, **query)["detail"]


def test_anonymous_views_are_answered_and_not_kept(api, shop):
    events = ShopperEvent.objects.count()

    answer = api.get("recommendations", viewed=[product(shop, "kettle0"), "gone"], limit=3)

    assert {result["id"][:-1] for result in answer["results"]} <= {"kettle", "mug"}
    assert (len(answer["results"]), answer["unknown"]) == (3, ["gone"])
    assert ShopperEvent.objects.count() == events


def test_method_chooses_the_ranking(api, shop):
    network = api.ids("recommendations", user="camper0", method="network")

    assert network == shop.recommended("camper0", 10, blend=False)
    assert network != api.ids("recommendations", user="camper0")


def test_merged_id_finds_the_products_like_its_survivor(api, shop):
    merged = product(shop, "tent1")
    shop.group(["tent0", "tent1"])

    answer = api.get("similar-products", product=merged, limit=4)

    assert answer["product"] == product(shop, "tent0") != merged
    assert [result["id"] for result in answer["results"]] == shop.similar("tent0", 4)
    assert answer == api.get("similar-products", seller="shop", id="tent1", limit=4)
    api.get("similar-products", 404, product="gone")


def test_category_limits_the_results_in_any_spelling(api, storefront):
    storefront.stock().send("mug0", "mug1", product_type="Casa > Xícaras")
    storefront.build()
    publish_waiting()

    assert set(api.ids("recommendations", category="casa>XÍCARAS")) == {"mug0", "mug1"}
    assert set(api.ids("search", q="arvo", category="Outdoors", limit=2)) == {"tent0", "stove0"}


def test_query_is_widened_through_related_tags(api, shop):
    found = api.ids("search", q="Tents", limit=12)
    related = api.get("related-tags", tag="TENTS", limit=100)

    assert [name[:-1] for name in found] == ["tent"] * 6 + ["stove"] * 6
    assert related["tag"].lower() == "tent"
    [stove] = [each for each in related["results"] if each["tag"].lower() == "stove"]
    assert "go from one to the other" in stove["why"]["text"]
    assert api.ids("search", q="zzzz 🙂") == []
    api.get("related-tags", 404, tag="zzzz")


def test_erased_user_is_gone_at_once_and_from_the_next_build(api, shop):
    def alike():
        results = api.get("similar-users", user="camper25", limit=3)["results"]
        return [result["user"] for result in results]

    key = Shopper.objects.get(name="camper0").pk
    assert "camper0" in alike()
    Job.objects.all().delete()

    assert [api.erase("camper0"), api.erase("camper0")] == [204, 204]

    assert "camper0" not in alike()
    assert not ShopperEvent.objects.filter(shopper=key).exists()
    assert Job.objects.filter(kind="recall", status=Job.Status.WAITING).exists()
    shop.build()
    assert key not in current_ranker().index.shopper_keys


def test_recommendation_takes_six_queries(api, shop):
    api.get("recommendations", user="camper0")
    with CaptureQueriesContext(connection) as queries:
        api.get("recommendations", user="camper1", limit=20)

    assert len(queries) == 6
