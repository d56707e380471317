import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Offer, Seller
from catalog.products.membership import Cause, apply_groups
from matcher.models import Judgement, Question
from partners.offers.standing import standings
from tests.support.flagging import KETTLES, PHONES, assess, file_offers, sound_catalog
from tests.support.matching import Market

BELL = {"title": "Arvo Brass Bell", "brand": "Arvo", "gtin": "4006381333931"}


@pytest.fixture
def market(partner, rival):
    """The partner's offer "a", merged with the rival's older "§"."""
    rival.call("PUT offers/%C2%A7", BELL | {"title": "Arvo Brass Bell Zyx", "price": "77.31"})
    partner.call("PUT offers/a", BELL | {"price": "12"})
    market = Market()
    market.set(merge_at=0.9)
    market.compare("a§", 0.99)
    market.regroup()
    assert market.together("a", "§")
    return market


def all_that_is_shown(seller):
    offers = seller.read("offers")["results"]
    products = [seller.read(f"products/{offer['product']}") for offer in offers]
    return json.dumps([offers, products], ensure_ascii=False)


def test_match_is_explained_without_a_word_of_the_other_offer(partner, market):
    offer = partner.read("offers/a")

    assert (offer["match"]["basis"], offer["match"]["other_offers"]) == ("automatic", 1)
    assert "The barcode is the same." in offer["match"]["reasons"]
    assert offer.pop("product_title") == "Arvo Brass Bell Zyx"  # which shoppers see too
    assert "Zyx" not in json.dumps(offer)
    assert not [word for word in ("rival", "§", "77.31") if word in all_that_is_shown(partner)]


def test_anothers_withdrawn_offer_leaves_no_trace(partner, rival, market):
    rival.call("DELETE offers/%C2%A7")

    offer = partner.read("offers/a")
    product = partner.read(f"products/{offer['product']}")

    assert (offer["match"]["other_offers"], len(offer["match"]["reasons"])) == (0, 1)
    assert (product["title"], product["offer_count"]) == (BELL["title"], 1)


def test_product_of_withdrawn_offers_has_a_title_only_for_their_seller(partner, rival):
    product = rival.call("PUT offers/a", BELL).json()["product"]
    rival.call("DELETE offers/a")

    titles = [seller.read(f"products/{product}")["title"] for seller in (partner, rival)]

    assert titles == [None, BELL["title"]]


def test_curators_answer_is_told_without_the_name(partner, market, django_user_model):
    market.set(merge_at=0.999, review_at=0.5)
    market.regroup()
    market.decide("a§", "same", django_user_model.objects.create_user("marguerite"))

    assert partner.read("offers/a")["match"]["basis"] == "curator"
    assert "marguerite" not in all_that_is_shown(partner)


def test_audit_cannot_be_told_before_or_after_its_answer(partner, market):
    Question.objects.all().delete()
    unaudited = all_that_is_shown(partner)
    left, right = market.keys("a§")
    audit = {"left_id": left, "right_id": right, "audited_probability": 0.99}

    Question.objects.create(**audit)
    assert all_that_is_shown(partner) == unaudited
    Judgement.objects.create(**audit, same=True, identity=[], were_together=True)
    assert all_that_is_shown(partner) == unaudited


def test_flags_have_reasons_and_can_be_filtered(partner):
    sound_catalog()
    names = ["dear", "fine", "marked", "stray"]
    dear, fine, marked, stray = file_offers(KETTLES, names, seller="partner")
    assess(dear, 0.9, reason="price", price_factor=12.3, price_against_product=True)
    assess(fine)
    assess(stray, 0.9, suggested=[PHONES])
    Offer.objects.filter(pk=marked.pk).update(photo_is_wrong=True)

    flags = {each["id"]: each["flags"] for each in partner.read("offers?flagged=true")["results"]}

    assert {name: (flag["kind"], flag["confirmed"]) for name, [flag] in flags.items()} == {
        "dear": ("price", False),
        "marked": ("photo", True),
        "stray": ("category", False),
    }
    assert flags["dear"][0]["reason"] == "The price is far above the usual one for this product."
    assert flags["stray"][0]["suggested_category"] == PHONES
    assert [each["id"] for each in partner.read("offers?flagged=false")["results"]] == ["fine"]


def test_another_sellers_name_for_a_category_is_never_suggested(partner):
    sound_catalog()
    Seller.objects.filter(name="Acme").update(is_own=True)
    file_offers("Rival's bargains", ["thing"], seller="rival")
    [stray] = file_offers(KETTLES, ["stray"], seller="partner")
    assess(stray, 0.9, suggested=["Rival's bargains", PHONES])

    assert partner.read("offers/stray")["flags"][0]["suggested_category"] == PHONES


def test_many_offers_take_no_more_queries_than_two(db):
    sound_catalog()
    offers = file_offers(KETTLES, [f"Phone {n}" for n in range(10, 20)])
    apply_groups(groups=[[offer.pk for offer in offers]], cause=Cause("run", "1"))
    for offer in offers:
        assess(offer, 0.9, suggested=[PHONES])

    def queries(some):
        with CaptureQueriesContext(connection) as made:
            assert len(standings(some)) == len(some)
        return len(made)

    assert queries(offers) == queries(offers[:2])
