"""The platform's key, at the sellers' addresses."""

import pytest
from django.test import Client

from access.keys import issue_platform_key
from partners.models import Webhook
from tests.partners.test_webhooks import Receiver
from tests.support.matching import Market
from tests.support.selling import Partner


class Platform(Partner):
    def __init__(self):
        Client.__init__(self, headers={"Authorization": f"Bearer {issue_platform_key()}"})


@pytest.fixture
def platform(partner, rival):
    partner.call("PUT offers/A", {"title": "Bell", "product_type": "Cycling > Bells"})
    rival.call("PUT offers/B", {"title": "Pump", "product_type": "Cycling > Pumps"})
    return Platform()


def test_it_reads_what_the_named_seller_reads(platform, partner):
    product = partner.read("offers/A")["product"]

    for address in ("offers", "offers/A", f"products/{product}", "appeals", "uploads", "mapping"):
        assert platform.read(f"{address}?seller=partner") == partner.read(address)
    assert platform.read("offers?flagged=true&seller=partner")["results"] == []
    statuses = {"offers/A?seller=rival": 404, "offers?seller=nobody": 404, "offers": 403}
    assert {each: platform.call(f"GET {each}").status_code for each in statuses} == statuses


def test_a_seller_cannot_act_for_another(platform, rival):
    assert rival.call("GET offers/A?seller=partner").status_code == 400


def test_it_appeals_once_and_can_follow_the_answers_address(platform, partner):
    appeal = {"offer": "A", "kind": "category", "category": "Cycling > Pumps", "note": "A pump."}

    first, second = (
        platform.call("POST appeals?seller=partner", appeal, key="k") for _ in range(2)
    )

    assert (first.status_code, second["Idempotent-Replayed"]) == (201, "true")
    assert [platform.get(first["Location"]).json()] == partner.read("appeals")["results"]


def test_its_own_webhook_hears_of_every_seller_and_names_them(platform, partner, network, settings):
    settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"]
    receiver = Receiver(network.serve(), events=["offer.matched"])
    body = {"url": receiver.webhook.url, "events": ["offer.matched"]}
    receiver.webhook.delete()
    created = platform.call("POST platform/webhooks", body).json()
    receiver.webhook = Webhook.objects.get(public_id=created["id"])

    Market().adopt(A="SKU", B="SKU")

    told = {data["seller"]: data["offers"][0]["product"] for _, data in receiver.heard()}
    assert told == {"partner": "SKU", "rival": "SKU"}
    assert partner.read("webhooks")["results"] == []
    assert partner.call(f"GET webhooks/{created['id']}").status_code == 404
