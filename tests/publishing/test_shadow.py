import pytest

from catalog.importing import withdraw_offers
from catalog.policies import clear_policies
from publishing import backlog
from publishing.differences import pending


def test_category_in_shadow_is_silent_while_others_go_on(market, mirror):
    market.set("Books", shadow=True)
    market.add("an", price="3", product_type="Books > Fiction")
    market.add("x", price="3", product_type="Toys")
    withdraw_offers(seller_id=market.offer("c").seller_id, ids=["c"])
    market.scores(ab=0.99)
    market.regroup()

    assert {product for _, product in mirror.news()} == {market.product_ids()["x"]}


@pytest.mark.parametrize(("offer", "to"), [("a", "Toys"), ("x", "Books")])
def test_offer_neither_leaves_nor_enters_shadow_in_public(market, mirror, offer, to):
    market.set("Books", shadow=True)
    market.add(offer, price="10", product_type=to)
    assert mirror.news() == []

    clear_policies(names=["shadow"], category="Books")
    assert mirror.news() == [("category.changed", market.product_ids()[offer])]


def test_live_product_waits_while_it_exchanges_offers_with_one_in_shadow(market, mirror):
    market.set("Books", shadow=True)
    market.scores(ax=0.99)
    market.regroup()
    market.add("x", price="3", product_type="Toys")
    assert mirror.news() == []

    market.scores(ax=0.01)
    market.regroup()
    assert [kind for kind, _ in mirror.news()] == ["offers.changed", "best_offer.changed"]


@pytest.mark.parametrize("place", [None, "Books"])
def test_going_live_publishes_what_was_pending_however_it_is_batched(
    market, mirror, monkeypatch, place
):
    monkeypatch.setattr(backlog, "BATCH_SIZE", 2)
    market.set(place, shadow=True)
    market.add("mn", price="3", product_type="Books")
    market.scores(ac=0.99, cn=0.99, an=0.99)
    market.regroup()
    assert mirror.news() == []
    foretold = [(each.type, each.product, each.after) for each in pending(lambda _: True)]

    market.set(place, shadow=False)

    told = [(each["type"], each["product"], each["record"]) for each in mirror.catch_up()]
    assert sorted(told, key=lambda row: row[:2]) == sorted(foretold, key=lambda row: row[:2])
    assert mirror.product_ids() == market.product_ids()
