"""Suspending a seller, and what leaves with it."""

import numpy as np
import pytest
from click.testing import CliRunner

from access.keys import find_key, issue_key
from anomalies.engine import ENGINE as ANOMALIES
from anomalies.models import Assessment
from anomalies.pipeline.reading import filed_offers, load_offers, product_gaps
from anomalies.selectors import flagged
from catalog.models import Offer, Seller, StandingChange
from catalog.sellers import find_seller, reinstate, suspend
from jobs import outbox
from partners.appeals.filing import file_appeal
from recall.api.selectors import offers_standing_for
from recall.serving.current import current_ranker
from recall.triggers import has_work
from reviews.selectors import open_items
from sortiment.cli import sellers as seller_commands
from tests.support import flagging
from tests.support.matching import Market
from tests.support.recalling import Storefront
from tests.support.selling import Portal


@pytest.fixture
def market(db):
    """One product, in which `s` is the cheapest and the oldest."""
    market = Market()
    for name, price in (("s", 1), ("a", 20), ("b", 21), ("c", 22)):
        market.add(name, price=price, product_type="Bells")
    market.adopt(**dict.fromkeys("sabc", "SKU-1"))
    return market


def test_an_admin_suspends_and_reinstates_and_the_page_says_who_and_why(client, admin, market):
    client.force_login(admin)
    address = f"/sellers/{find_seller('shop-s').pk}"

    assert b"Say why" in client.post(address, {"action": "suspend", "reason": " "}).content
    for _ in range(2):
        client.post(address, {"action": "suspend", "reason": "Sells <fakes>"})
    assert client.get("/sellers").context["rows"][0] == (find_seller("shop-s"), 1)
    assert client.get("/catalog/product?id=SKU-1").context["winners"] == [market.offer("a")]

    page = client.post(address, {"action": "reinstate"}, follow=True)
    assert [(each.suspended, each.admin) for each in page.context["changes"]] == [
        (False, admin),
        (True, admin),
    ]
    assert b"Sells &lt;fakes&gt;" in page.content
    assert client.get("/catalog/product?id=SKU-1").context["winners"] == [market.offer("s")]


def test_the_list_is_searched_in_few_queries(client, admin, django_assert_max_num_queries):
    client.force_login(admin)
    assert b"Sellers appear here" in client.get("/sellers").content
    Market().add([f"{n:02}" for n in range(60)])

    with django_assert_max_num_queries(12):
        assert len(client.get("/sellers").context["rows"]) == 50
    assert len(client.get("/sellers?q=SHOP-1%00").context["rows"]) == 10


def test_commands_suspend_reinstate_and_issue_the_platforms_key(market, monkeypatch):
    monkeypatch.setattr(seller_commands, "open_installation", lambda: None)
    run = CliRunner().invoke

    mistyped = run(seller_commands.seller, ["suspend", "SHOP-S", "--reason", "Fakes"])
    assert "Did you mean" in str(mistyped.exception)
    run(seller_commands.seller, ["suspend", "shop-s", "--reason", "Fakes"])
    assert run(seller_commands.seller, ["list"]).stdout.count("suspended") == 1
    run(seller_commands.seller, ["reinstate", "shop-s"])
    assert StandingChange.objects.count() == 2
    assert not Seller.objects.exclude(suspended_at=None).exists()

    old, new = (
        run(seller_commands.key, ["--platform", "--replace"]).stdout.strip() for _ in range(2)
    )
    assert (find_key(old), bool(find_key(new))) == (None, True)
    assert run(seller_commands.key, ["--platform", "--storefront"]).exit_code == 2


def test_other_sellers_see_nothing_of_it(client, market):
    headers = {"Authorization": f"Bearer {issue_key(seller_id=find_seller('shop-a').pk)}"}

    suspend(seller=find_seller("shop-s"), reason="Fakes")

    product = client.get("/api/v1/products/SKU-1", headers=headers).json()
    assert (product["title"], product["offer_count"]) == ("Offer a", 3)
    assert product["best_offer_is_yours"]
    assert client.get("/api/v1/offers/a", headers=headers).json()["match"]["other_offers"] == 2


def test_its_prices_and_categories_teach_nothing(market):
    offers = load_offers([market.offer("a").pk], ())
    flagging.assess(market.offer("a"))
    outbox.drain()
    Assessment.objects.update(revision=market.offer("a").revision)
    assert not np.isnan(product_gaps(offers)[0])

    for name in "sbc":
        suspend(seller=find_seller(f"shop-{name}"), reason="Fakes")
    outbox.drain()

    assert np.isnan(product_gaps(offers)[0])
    assert ANOMALIES.unscored().filter(pk=market.offer("a").pk).exists()
    assert list(filed_offers(())) == [market.offer("a")]


def test_its_flags_and_appeals_leave_the_queues_and_come_back(db):
    portal = Portal("Acme")
    flagging.sound_catalog()
    stray = flagging.stray("Stray phone")
    appeal = {"kind": "category", "category": flagging.LAMPS, "note": "It shines."}
    file_appeal(offer=portal.offers().get(title="Kettle 1"), **appeal)

    suspend(seller=stray.seller, reason="Fakes")
    outbox.drain()
    assert not flagged(Offer.objects.all()).exists()
    assert not open_items("appeals").exists()
    page = portal.get("/portal").content
    assert b"is suspended" in page
    assert b"Fakes" not in page
    assert (
        b"cannot appeal"
        in portal.post("/portal/offers/appeal?id=Lamp 1", appeal, follow=True).content
    )

    reinstate(seller=stray.seller)
    outbox.drain()
    assert list(flagged(Offer.objects.all())) == [stray]
    assert open_items("appeals").count() == 1


def test_recall_drops_its_offers_at_once_and_its_words_and_events_with_the_next_build(db, tmp_path):
    shop = Storefront(tmp_path)
    shop.send("fake0", "fake1", seller="faker", title="Zorblax camping tent", tags="zorblax")
    shop.stock().group(["fake0", "tent0"])
    shop.visit("dupe", "fake1")
    shop.build()
    assert {"fake0", "fake1"} <= set(shop.found("tent"))

    suspend(seller=find_seller("faker"), reason="Fakes")
    assert sorted(shop.found("tent")) == [f"tent{n}" for n in range(6)]
    product = shop.offer("tent0").product.public_id
    assert offers_standing_for([product]) == {product: shop.offer("tent0").pk}
    assert has_work()
    shop.build()
    assert shop.found("zorblax") == []
    assert len(current_ranker().index.shopper_keys) == 0

    reinstate(seller=find_seller("faker"))
    assert "fake1" in shop.build().found("zorblax")


def test_recall_builds_with_every_seller_suspended(db, tmp_path):
    shop = Storefront(tmp_path).stock()

    suspend(seller=find_seller("shop"), reason="Closed")

    assert shop.build().found("tent") == []
