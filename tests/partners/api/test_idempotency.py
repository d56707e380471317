from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test.client import encode_multipart

from catalog.models import Offer
from feeds.models import Upload
from feeds.uploads import services
from partners.api import idempotency, offers
from partners.models import IdempotencyRecord, Webhook
from tests.support.threads import at_once

FILE = "id,title\nA,Bell\n"
ONCE = {"Idempotency-Key": "k"}


def test_repeat_gets_the_first_answer_and_has_no_effect(partner):
    first = partner.call("PUT offers/A", {"title": "Bell", "price": 5}, key="k")
    partner.call("PATCH offers/A", {"price": 6})

    repeat = partner.call("PUT offers/A", {"price": 5, "title": "Bell"}, key="k")

    assert (repeat.status_code, repeat.content) == (201, first.content)
    assert (repeat["Location"], repeat["Idempotent-Replayed"]) == (first["Location"], "true")
    assert "Idempotent-Replayed" not in first
    assert Offer.objects.get().price == 6


def test_refusals_and_empty_answers_are_replayed_too(partner):
    missing = partner.call("DELETE offers/A", key="early")
    partner.call("PUT offers/A", {"title": "Bell"})
    partner.call("DELETE offers/A", key="late")
    partner.call("PUT offers/A", {"title": "Bell"})

    early, late = (partner.call("DELETE offers/A", key=key) for key in ("early", "late"))

    assert (early.content, early["Content-Type"]) == (missing.content, "application/problem+json")
    assert (early.status_code, late.status_code, late.content) == (404, 204, b"")
    assert Offer.objects.get().withdrawn_at is None


@pytest.mark.parametrize(
    ("request_line", "title"),
    [("PUT offers/A", "Oil"), ("PUT offers/B", "Bell"), ("PATCH offers/A", "Bell")],
)
def test_another_request_under_the_same_key_is_an_error(partner, request_line, title):
    partner.call("PUT offers/A", {"title": "Bell"}, key="k")

    response = partner.call(request_line, {"title": title}, key="k")

    assert (response.status_code, Offer.objects.get().title) == (422, "Bell")
    assert "another request" in response.json()["detail"]


def test_each_seller_has_keys_of_its_own(partner, rival):
    for seller in (partner, rival):
        seller.call("PUT offers/A", {"title": "Bell"}, key="k")

    assert Offer.objects.count() == 2


def test_upload_is_compared_by_its_file_and_fields(partner, import_waiting):
    first = partner.upload(FILE, headers=ONCE)
    body = encode_multipart("other", {"file": SimpleUploadedFile("offers.csv", FILE.encode())})
    kind = "multipart/form-data; boundary=other"

    repeat = partner.generic("POST", "/api/v1/uploads", body, kind, headers=ONCE)

    assert repeat.json() == first.json()
    assert partner.upload(FILE + "B,Oil\n", headers=ONCE).status_code == 422
    assert partner.upload(FILE, mode="replace", headers=ONCE).status_code == 422
    import_waiting()
    assert Upload.objects.get().report["created"] == 1


@pytest.mark.concurrency
def test_repeats_at_the_same_moment_have_one_effect(transactional_db, partner):
    responses = at_once(*[lambda: partner.upload(FILE, headers=ONCE)] * 4)

    assert {each.json()["id"] for each in responses} == {str(Upload.objects.get().public_id)}
    assert sum("Idempotent-Replayed" in each for each in responses) == 3


def test_crash_leaves_no_effect_and_does_not_use_up_the_key(partner, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(offers, "describe_offers", lambda _: 1 / 0)
        partner.raise_request_exception = False
        assert partner.call("PUT offers/A", {"title": "Bell"}, key="k").status_code == 500
    assert not Offer.objects.exists()

    assert partner.call("PUT offers/A", {"title": "Bell"}, key="k").status_code == 201


def test_being_told_to_wait_does_not_use_up_the_key(partner, import_waiting, monkeypatch):
    monkeypatch.setattr(services, "MOST_UNFINISHED", 1)
    partner.upload(FILE)

    response = partner.upload(FILE, headers=ONCE)
    import_waiting()

    assert (response.status_code, response["Retry-After"]) == (429, "30")
    assert partner.upload(FILE, headers=ONCE).status_code == 202


def test_key_expires(partner):
    partner.call("PUT offers/A", {"title": "Bell"}, key="k")
    age = idempotency.LIFETIME + timedelta(seconds=1)
    IdempotencyRecord.objects.update(created_at=F("created_at") - age)

    assert partner.call("PUT offers/A", {"title": "Oil"}, key="k").json()["title"] == "Oil"


def test_webhook_secret_is_replayed_but_never_copied(partner, network):
    network.names["shop.example"] = ["93.184.216.34"]

    def create():
        return partner.call("POST webhooks", {"url": "https://shop.example/"}, key="k").json()

    first = create()

    assert create() == first
    assert first["secret"] == Webhook.objects.get().secret
    assert first["secret"] not in IdempotencyRecord.objects.get().answer
    partner.call(f"DELETE webhooks/{first['id']}")
    assert create()["secret"] is None


@pytest.mark.parametrize("key", ["k" * 256, "é"])
def test_unusable_key_is_refused(partner, key):
    assert partner.call("PUT offers/A", {"title": "Bell"}, key=key).status_code == 400
