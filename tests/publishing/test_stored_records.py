"""Large products, whose versions share their offers."""

import json

import pytest

from feeds.importing.withdrawals import withdraw_offers
from publishing import stored_records
from publishing.models import OfferVersion, Version
from publishing.stored_records import LARGE_FROM
from publishing.upkeep import KEEP_DAYS
from tests.publishing.test_reading import pass_days
from tests.support.mirroring import Mirror

NAMES = [f"n{number}" for number in range(LARGE_FROM)]


@pytest.fixture
def large(market):
    market.upload(*({"seller": "big", "id": n, "title": "Bell", "price": "10"} for n in NAMES))
    market.adopt(**dict.fromkeys(NAMES, "P"))
    return market


def reprice(market, name, price):
    market.upload({"seller": "big", "id": name, "title": "Bell", "price": price})


def prices(record):
    return [(offer["id"], float(offer["price"])) for offer in record["offers"]]


def but(**changed):
    return [(name, changed.get(name, 10)) for name in NAMES]


def test_a_new_price_stores_one_offer_and_the_feed_still_gives_whole_records(large, mirror):
    late = Mirror().take_snapshot()
    page = late.get("catalog", limit=1).json()["next_page"]

    reprice(large, "n7", "12")
    mirror.catch_up()
    reprice(large, "n9", "13")
    mirror.catch_up()

    assert OfferVersion.objects.count() == LARGE_FROM + 2
    assert len(json.dumps(Version.objects.latest("pk").record)) < 400
    assert [prices(change["record"]) for change in late.follow()] == [but(n7=12), but(n7=12, n9=13)]
    earlier = {each["id"]: each for each in late.read("catalog", page=page)["products"]}
    assert prices(earlier["P"]) == but()

    pass_days(KEEP_DAYS + 1)
    assert OfferVersion.objects.count() == LARGE_FROM
    assert prices(Mirror().take_snapshot().products["P"]) == but(n7=12, n9=13)


def test_a_product_may_become_small_and_large_again(large, mirror):
    withdraw_offers(seller_id=large.offer("n3").seller_id, ids=["n3"])
    mirror.catch_up()
    assert len(mirror.products["P"]["offers"]) == LARGE_FROM - 1
    assert not OfferVersion.objects.filter(until=None).exists()

    reprice(large, "n3", "11")
    mirror.catch_up()

    assert prices(mirror.products["P"]) == but(n3=11)


def test_a_large_record_that_was_stored_whole_is_read_and_followed(large, monkeypatch):
    mirror = Mirror()
    with monkeypatch.context() as earlier:
        earlier.setattr(stored_records, "LARGE_FROM", 10**6)
        mirror.catch_up()
    assert not OfferVersion.objects.exists()

    reprice(large, "n7", "12")

    assert [change["offers"] for change in mirror.catch_up()] == [[{"seller": "big", "id": "n7"}]]
    told = [each["record"] for each in Mirror().follow() if each["product"] == "P"]
    assert [*map(prices, told)] == [but(), but(n7=12)]
