import pytest

from catalog.models import Offer
from catalog.policies.services import load_policies, set_policies
from catalog.products.best_offers import best_offer, best_offers
from common.errors import Refused

TERMS = "id,title,price,currency,shipping_price,delivery_days,condition,availability,product_type\n"
RIVALS = {
    "shipping counts": "rival,t,10,USD,5\nbest,t,12,USD,1\n",
    "much sooner is worth a little": "rival,t,100,USD,0,12\nbest,t,103,USD,0,2\n",
    "a little sooner is not worth much": "rival,t,103,USD,0,2\nbest,t,100,USD,0,4\n",
    "unstated shipping is not free": "rival,t,99,USD,,2\nbest,t,100,USD,0,2\n",
    "unstated shipping is the dearest": "rival,t,101,USD,,2\nbest,t,100,USD,40,2\n",
    "unstated delivery is slow": "rival,t,99,USD,0,\nbest,t,100,USD,0,2\n",
    "stating wins a tie": "rival,t,100,USD,0,\nbest,t,100,USD,0,30\n",
    "far cheaper wins though silent": "rival,t,100,USD,0,1\nbest,t,60,USD\n",
    "new before used": "rival,t,1,USD,,,used\nbest,t,20,USD\n",
    "available": "rival,t,1,USD,,,,out_of_stock\nbest,t,20,USD\n",
    "zero is no price": "rival,t,0,USD\nbest,t,20,USD\n",
    "one currency": "rival,t,5,EUR\nbest,t,30,BRL\nother,t,40,BRL\n",
}


def contests():
    return best_offers(Offer.objects.all(), load_policies())


@pytest.mark.parametrize("rule", RIVALS)
def test_best_offer(ingest, rule):
    ingest(TERMS + RIVALS[rule])

    assert best_offer(Offer.objects.all(), load_policies()).external_id == "best"


def test_no_offer_is_best_when_none_has_a_price(offers):
    assert contests() == []


def test_each_condition_has_its_own_winner(ingest):
    ingest(TERMS + "a,t,5,USD,,,used\nb,t,4,USD,,,used\nc,t,20,USD,,,new\nd,t,19,USD\n")

    winners = [(each.condition, each.winner.external_id) for each in contests()]

    assert winners == [("new", "d"), ("used", "b")]


def test_weights_are_inherited_by_category_and_need_no_regrouping(ingest):
    ingest(TERMS + "slow,t,100,USD,0,4,,,Food > Fish\nfast,t,110,USD,0,1,,,Food > Fish\n")
    assert contests()[0].reason == "Beats the next best on price, which outweighs delivery time."
    before = load_policies().fingerprint

    set_policies(values={"delivery_weight": "5%"}, category="Food")

    assert contests()[0].winner.external_id == "fast"
    assert load_policies().fingerprint == before


@pytest.mark.parametrize("weight", ["-1", "nan", "inf", "heavy"])
def test_a_senseless_weight_is_refused(db, weight):
    with pytest.raises(Refused, match="from 0 to 100"):
        set_policies(values={"price_weight": weight})
