import uuid

import pytest

from catalog.models import Offer
from catalog.products.membership import Cause, apply_groups
from matcher.models import OfferState


@pytest.fixture(autouse=True)
def _offers(partner, rival, import_waiting):
    partner.upload("id,title,price\nA/1 é,Bell,5\nB,Pump,\nC,Oil,7.5\n")
    rival.upload("id,title,price\nsecret,Brass Bell,4\n")
    import_waiting()


@pytest.mark.parametrize(
    "address", ["uploads", f"uploads/{uuid.UUID(int=1)}", "offers", "offers/B", "products/P"]
)
def test_nothing_answers_without_a_key_even_to_a_signed_in_admin(client, admin, address):
    client.force_login(admin)

    assert client.get(f"/api/v1/{address}").status_code == 401


def test_offer_is_read_by_an_id_with_a_slash(partner):
    offer = partner.get("/api/v1/offers/A%2F1%20%C3%A9").json()

    assert (offer["id"], offer["price"], offer["matching"]) == ("A/1 é", "5.00", "pending")
    assert offer["product"] == Offer.objects.get(title="Bell").product.public_id


def test_offer_is_pending_again_when_it_changes_after_matching(partner, import_waiting):
    for offer in Offer.objects.all():
        OfferState.objects.create(offer=offer, revision=offer.revision, identity=[], grouped=True)
    partner.upload("id,title\nB,Floor Pump\n")
    import_waiting()

    offers = partner.get("/api/v1/offers").json()["results"]

    assert [offer["matching"] for offer in offers] == ["done", "pending", "done"]


def test_pages_hold_all_of_the_sellers_offers_and_no_others(partner, django_assert_max_num_queries):
    with django_assert_max_num_queries(16):
        first = partner.get("/api/v1/offers?limit=2").json()
    second = partner.get(first["next"]).json()

    assert [offer["id"] for offer in first["results"] + second["results"]] == ["A/1 é", "B", "C"]
    assert second["next"] is None


@pytest.mark.parametrize(
    "address",
    ["offers/secret", "offers/%00", "products/%00", "products/none", "offers?cursor=cD0lMDA="],
)
def test_what_is_not_the_sellers_or_does_not_exist_is_not_found(partner, address):
    response = partner.get(f"/api/v1/{address}")

    assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")


def test_merged_product_redirects_and_shows_only_the_sellers_own_offers(rival):
    bell, brass = Offer.objects.filter(title__contains="Bell").order_by("pk")
    old_id = brass.product.public_id
    apply_groups(groups=[[bell.pk, brass.pk]], cause=Cause("run", "1"))

    response = rival.get(f"/api/v1/products/{old_id}")

    assert response.status_code == 307
    assert rival.get(response["Location"]).json() == {
        "id": bell.product.public_id,
        "title": "Brass Bell",
        "description": None,
        "brand": None,
        "gtins": [],
        "attributes": {},
        "category": None,
        "family": None,
        "offer_count": 2,
        "your_offers": ["secret"],
        "best_offer_is_yours": True,
        "your_best_offers": {"new": "secret"},
    }


def test_a_product_without_the_sellers_offers_shows_only_its_summary(partner):
    product = Offer.objects.get(external_id="secret").product

    shown = partner.get(f"/api/v1/products/{product.public_id}").json()

    assert (shown["offer_count"], shown["your_offers"], shown["your_best_offers"]) == (1, [], {})
    assert shown["best_offer_is_yours"] is False
