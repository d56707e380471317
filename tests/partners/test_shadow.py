"""What sellers see and hear of a department in shadow."""

import pytest

from catalog.categories.paths import find_category
from common.progress import SILENT
from console.going_live.departments import switch
from jobs import outbox
from jobs.runner import run_next
from partners.models import WithheldNews
from partners.names import WITHHELD_JOB
from partners.webhooks.withholding import release
from publishing.publisher import publish_waiting
from reviews.selectors import open_items
from reviews.services import record_decision, undo_decision
from tests.partners.test_webhooks import Receiver, host  # noqa: F401
from tests.support.matching import Market
from tests.support.selling import Partner, Portal
from tests.support.shop import BOOKS, PHONES, Shop


@pytest.fixture
def market(db):
    market = Market()
    market.add("abc", price="10", product_type=BOOKS)
    market.add("xy", price="10", product_type="Toys")
    return market


@pytest.fixture
def shop(db, tmp_path, curator):
    shop = Shop(tmp_path, curator)
    shop.send("x", "y", image_link="")
    publish_waiting()
    return shop


def start_shadow():
    switch(category=find_category(BOOKS), shadow=True)


def go_live():
    switch(category=None, shadow=False)
    outbox.drain()
    assert run_next(kind=WITHHELD_JOB)


def test_seller_sees_what_was_published_and_no_later_merge(market):
    publish_waiting()
    before, seller = market.product_ids(), Partner("shop-b")
    start_shadow()
    market.label(("ab", 1), ("xy", 1))

    offer = seller.read("offers/b")
    assert (offer["product"], offer["match"]["other_offers"]) == (before["b"], 0)
    assert (offer["match"]["basis"], offer["category"]["path"]) == ("unpublished", BOOKS)
    assert seller.read(f"products/{before['b']}")["your_best_offers"] == {"new": "b"}
    assert seller.read(f"products/{before['a']}")["offer_count"] == 1
    assert seller.read(f"products/{before['x']}")["offer_count"] == 2
    portal = Portal("shop-b")
    page = portal.get("/portal/offers/offer", {"id": "b"}).text
    assert before["b"] in page
    assert before["a"] not in page
    assert portal.get("/portal/offers", {"q": before["a"]}).context["rows"] == []

    switch(category=None, shadow=False)
    assert seller.read("offers/b")["product"] == before["a"]
    assert seller.call(f"GET products/{before['b']}").status_code == 307


def test_before_anything_is_published_seller_sees_the_marketplaces_own_groups(market):
    start_shadow()
    founded = market.product_ids()["c"]
    market.adopt(a="M1", b="M2")
    market.label(("ab", 1), ("ac", 1))

    assert Partner("shop-b").read("offers/b")["product"] == "M2"
    assert Partner("shop-b").read("products/M2")["your_offers"] == ["b"]
    assert Partner("shop-c").read("offers/c")["product"] is None
    assert Partner("shop-c").call(f"GET products/{founded}").status_code == 404
    page = Portal("shop-c").get("/portal/offers/offer", {"id": "c"}).text
    assert ">M1<" not in page
    assert "not publishing matches" in page


def test_merges_in_shadow_are_told_once_on_going_live(market, host):  # noqa: F811
    publish_waiting()
    receivers = [Receiver(host, f"shop-{name}") for name in "cy"]
    before = market.product_ids()
    start_shadow()
    market.label(("bc", 1), ("xy", 1))
    assert [len(receiver.heard()) for receiver in receivers] == [0, 1]
    market.label(("ab", 1))
    release(progress=SILENT)
    assert receivers[0].heard() == []

    go_live()

    entry = {"id": "c", "product": before["a"], "previous_product": before["c"]}
    assert [each.heard() for each in receivers] == [[("offer.matched", {"offers": [entry]})], []]
    assert not WithheldNews.objects.exists()


def test_flags_and_moves_wait_even_if_the_offer_leaves_for_a_live_category(shop, host):  # noqa: F811
    receiver, seller = Receiver(host), Partner("partner")
    start_shadow()
    shop.assess("x", "y")
    shop.answer("move", "x", to=PHONES)

    assert receiver.heard() == []
    assert seller.read("offers/x")["category"]["path"] == BOOKS
    assert seller.read("offers/y")["flags"] == []
    assert seller.read("offers?flagged=true")["results"] == []

    go_live()

    moved = {"id": "x", "category": PHONES, "previous_category": BOOKS}
    assert dict(receiver.heard()) == {
        "offer.moved": {"offers": [moved]},
        "offer.flagged": {"offers": [{"id": "y", "reason": "category"}]},
    }


def test_appeal_decided_in_shadow_reads_as_open_until_going_live(shop, host, curator):  # noqa: F811
    receiver, seller = Receiver(host, events=["appeal.decided"]), Partner("partner")
    dispute = {"kind": "category", "category": PHONES, "note": "It is a phone."}
    appeal = seller.call("POST appeals", {"offer": "x", **dispute}).json()
    start_shadow()
    assert "Appeal once" in seller.call("POST appeals", {"offer": "y", **dispute}).json()["detail"]
    item = open_items("appeals").get()
    denial = record_decision(item_id=item.pk, curator=curator, verdict="deny")
    undo_decision(decision_id=denial.pk, curator=curator)
    record_decision(item_id=item.pk, curator=curator, verdict="uphold")

    assert receiver.heard() == []
    assert seller.read("appeals?status=open")["results"] == [appeal]
    assert seller.read("appeals?status=upheld")["results"] == []
    assert "agreed" not in Portal("partner").get("/portal/appeals").text

    go_live()

    assert [data["status"] for _, data in receiver.heard()] == ["upheld"]
    assert seller.read(f"appeals/{appeal['id']}")["status"] == "upheld"
