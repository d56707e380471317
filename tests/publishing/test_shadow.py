import random
from itertools import combinations

import pytest
from click.testing import CliRunner
from django.urls import reverse

from catalog.policies.services import clear_policies
from feeds.importing.withdrawals import withdraw_offers
from publishing import backlog
from publishing.differences import pending
from publishing.models import Version
from publishing.publisher import publish_waiting
from sortiment.cli.group import sortiment
from tests.support.selling import Partner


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


def test_live_product_follows_its_prices_while_a_merge_with_one_in_shadow_waits(market, mirror):
    market.set("Books", shadow=True)
    market.scores(ax=0.99)
    market.regroup()
    market.add("x", price="3", product_type="Toys")
    assert [kind for kind, _ in mirror.news()] == ["offers.changed", "best_offer.changed"]

    withdraw_offers(seller_id=market.offer("x").seller_id, ids=["x"])
    assert [kind for kind, _ in mirror.news()] == ["offers.withdrawn", "product.removed"]


@pytest.mark.parametrize("imported", [False, True])
@pytest.mark.parametrize("older", [False, True])
def test_hidden_offer_neither_freezes_nor_renames_a_live_product(market, mirror, older, imported):
    market.set("Books", shadow=True)
    offers = [("h", "Books"), ("t", "Toys")]
    for name, path in offers if older else reversed(offers):
        market.add(name, price="10", product_type=path)
    if imported:
        market.adopt(h="M1")
    [(_, published)] = mirror.news()
    market.label(("ht", 1))
    assert mirror.news() == []

    market.add("n", price="3", product_type="Toys")
    market.label(("nt", 1))
    assert mirror.news() == [("offers.added", published), ("best_offer.changed", published)]
    withdraw_offers(seller_id=market.offer("n").seller_id, ids=["n"])
    assert mirror.news() == [("offers.withdrawn", published), ("best_offer.changed", published)]
    assert Partner("shop-t").read("offers/t")["product"] == published

    foretold = [(each.type, each.product) for each in pending(lambda _: True)]
    market.set("Books", shadow=False)
    assert mirror.news() == foretold
    assert mirror.product_ids()["h"] == mirror.product_ids()["t"] == market.product_ids()["t"]


def test_suspending_says_how_many_offers_shadow_keeps_on_show(market, mirror, client, admin):
    market.set("Books", shadow=True)
    client.force_login(admin)
    pages = [client.get(reverse("seller", args=[market.offer(n).seller_id])).text for n in "ax"]
    assert ["The storefront keeps 1 offer " in page for page in pages] == [True, False]
    said = CliRunner().invoke(sortiment, ["seller", "suspend", "shop-a", "--reason", "Fakes"])
    assert "keeps 1 of its offers, because shadow mode" in said.output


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


@pytest.mark.parametrize("seed", range(3))
def test_whatever_crosses_the_line_live_offers_keep_their_terms(market, mirror, seed):
    chance = random.Random(seed)
    market.set("Books", shadow=True)
    market.add("h", price="10", product_type="Books")
    market.add("yz", price="10", product_type="Toys")
    mirror.catch_up()
    for price in range(11, 23):
        name = chance.choice("ahxyz")
        if (step := chance.random()) < 0.4:
            pairs = map("".join, combinations("ahxyz", 2))
            market.scores(**{pair: chance.choice([0.01, 0.99, 0.99]) for pair in pairs})
            market.regroup()
        elif step < 0.6:
            withdraw_offers(seller_id=market.offer(name).seller_id, ids=[name])
        else:
            market.add(name, price=str(price), product_type="Books" if name in "ah" else "Toys")
        mirror.catch_up()
        records = Version.objects.filter(until=None).values_list("record", flat=True)
        prices = {o["id"]: o["price"] for each in records if each for o in each.get("offers", ())}
        assert "h" not in prices
        for offer in map(market.offer, prices.keys() & set("xyz")):
            assert (offer.withdrawn_at, offer.price) == (None, float(prices[offer.external_id]))

    publish_waiting()
    foretold = sorted((each.type, each.product) for each in pending(lambda _: True))
    market.set("Books", shadow=False)
    assert sorted(mirror.news()) == foretold
