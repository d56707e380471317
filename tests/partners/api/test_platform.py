import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from access.keys import issue_platform_key, revoke_platform_keys
from catalog.models import Offer, Seller
from feeds.models import Upload
from feeds.uploads import worker
from feeds.uploads.services import confirm_upload, receive_console_upload
from partners.models import WebhookDelivery
from partners.webhooks.services import create_webhook

OFFERS = "seller,id,title,price\nacme,A,Bell,5\nbolt,A,Brass bell,6\nbolt,B,Pump,20\n"
GROUPS = "seller,id,product\nacme,A,SKU-1\nbolt,A,SKU-1\nbolt,Z,SKU-2\n"


class Platform(Client):
    def __init__(self):
        super().__init__(headers={"Authorization": f"Bearer {issue_platform_key()}"})

    def upload(self, text, *, key=None, **fields):
        file = SimpleUploadedFile("all.csv", text.encode())
        headers = {"Idempotency-Key": key} if key else None
        return self.post("/api/v1/platform/uploads", {"file": file, **fields}, headers=headers)

    def call(self, request, body):
        method, address = request.lower().split(" ")
        response = getattr(self, method)(f"/api/v1/platform/{address}", body, "application/json")
        assert response.status_code == 200, response.content
        return response.json()


@pytest.fixture
def platform(db):
    return Platform()


@pytest.fixture
def send(platform, import_waiting):
    def send(text, **fields):
        address = platform.upload(text, **fields)["Location"]
        import_waiting()
        return platform.get(address).json()

    return send


def stored(field):
    rows = Offer.objects.values_list("seller__name", "external_id", field)
    return {f"{seller}/{name}": value for seller, name, value in rows}


def test_one_file_stores_every_sellers_offers_and_reports_bad_rows(platform, send):
    upload = send(OFFERS + ",C,Nobody's,1\n")

    assert (upload["status"], upload["kind"], upload["report"]["created"]) == ("done", "offers", 3)
    assert stored("price") == {"acme/A": 5, "bolt/A": 6, "bolt/B": 20}
    report = platform.get(f"/api/v1/platform/uploads/{upload['id']}/report").getvalue()
    rows = list(csv.reader(io.StringIO(report.decode("utf-8-sig"))))
    assert rows[1:] == [["5", "C", "refused", "The row has no seller."]]


def test_a_file_updates_prices_and_stock_alone(send):
    send(OFFERS)

    upload = send(
        "seller;id;price;availability\nacme;A;4,50;\nbolt;B;;out of stock\nnew;X;1;\n",
        mode="update",
    )

    assert (upload["report"]["updated"], upload["report"]["rejected_count"]) == (2, 1)
    assert stored("price") == {"acme/A": 4.5, "bolt/A": 6, "bolt/B": 20}
    assert stored("available") == {"acme/A": True, "bolt/A": True, "bolt/B": False}
    assert not Seller.objects.filter(name="new").exists()


def test_a_replacement_is_of_one_seller(send):
    send(OFFERS)

    assert "one seller's offers" in send(OFFERS, mode="replace")["error"]
    assert send("seller,id,title\nbolt,A,Bell\n", mode="replace")["report"]["withdrawn"] == 1
    assert [name for name, at in stored("withdrawn_at").items() if at] == ["bolt/B"]


def test_a_file_without_sellers_is_refused_in_the_apis_terms(send):
    upload = send("id,title\nA,Bell\n")

    assert upload["status"] == "refused"
    assert upload["error"] == "The file has no seller column. Add one."


def test_groups_can_be_checked_first_and_then_confirmed(platform, send, import_waiting):
    send(OFFERS)
    before = stored("product__public_id")

    checked = send(GROUPS, kind="groups", dry_run="true")

    assert (checked["status"], checked["report"]["created"]) == ("checked", 2)
    assert checked["report"]["rejected"][0]["row"] == 4
    assert stored("product__public_id") == before
    platform.post(f"/api/v1/platform/uploads/{checked['id']}/confirm")
    import_waiting()
    assert stored("product__public_id") == before | {"acme/A": "SKU-1", "bolt/A": "SKU-1"}


def test_groups_take_no_mode_and_need_their_columns(platform, send):
    assert platform.upload(GROUPS, kind="groups", mode="replace").status_code == 422
    assert "product" in send(OFFERS, kind="groups")["error"]


def test_a_repeated_request_has_one_effect_and_sellers_keys_do_not_collide(platform, partner):
    first, again = (platform.upload(OFFERS, key="monday") for _ in range(2))
    sellers = partner.upload("id,title\nA,Bell\n", headers={"Idempotency-Key": "monday"})

    assert again.json()["id"] == first.json()["id"] != sellers.json()["id"]
    assert again["Idempotent-Replayed"] == "true"
    assert Upload.objects.count() == 2


def test_the_platform_and_a_seller_see_only_their_own_uploads(platform, partner):
    ours, theirs = platform.upload(OFFERS).json()["id"], partner.upload(OFFERS).json()["id"]

    listed = platform.get("/api/v1/platform/uploads").json()["results"]
    assert [each["id"] for each in listed] == [ours]
    assert platform.get(f"/api/v1/platform/uploads/{theirs}").status_code == 404
    assert partner.get(f"/api/v1/uploads/{ours}").status_code == 404


def test_a_waiting_file_does_not_overwrite_a_later_batch(platform, send, import_waiting):
    send(OFFERS)
    platform.upload("seller,id,title,price\nacme,A,Bell,99\n")

    platform.call("PATCH offers", {"offers": [{"seller": "acme", "id": "A", "price": "5"}]})
    import_waiting()

    assert stored("price")["acme/A"] == 5


def test_a_file_that_breaks_holds_up_no_sellers_file(
    platform, partner, import_waiting, monkeypatch
):
    platform.upload(GROUPS, kind="groups")
    partner.upload("id,title\nA,Bell\n")
    monkeypatch.setattr(worker, "import_groups", lambda *_, **__: 1 / 0)

    import_waiting()

    assert list(stored("title")) == ["partner/A"]
    assert Upload.objects.get(seller=None).attempts == 1


def test_batches_store_change_group_and_withdraw_across_sellers(platform):
    acme, bolt = {"seller": "acme", "id": "A"}, {"seller": "bolt", "id": "A"}
    offers = [acme | {"title": "Bell"}, {"id": "B", "title": "Pump"}, bolt | {"title": "Bell"}]

    put = platform.call("PUT offers", {"offers": offers})
    changes = [acme | {"price": 4.5}, bolt | {"available": False}]
    changed = platform.call("PATCH offers", {"offers": changes})
    groups = [each | {"product": "SKU-1"} for each in (acme, bolt, acme | {"id": "Z"})]
    grouped = platform.call("PUT groups", {"groups": groups})

    assert (put["created"], [each["row"] for each in put["rejected"]]) == (2, [2])
    assert changed["updated"] == 2
    assert stored("price") == {"acme/A": 4.5, "bolt/A": None}
    assert stored("available") == {"acme/A": True, "bolt/A": False}
    assert (grouped["created"], [each["row"] for each in grouped["rejected"]]) == (2, [3])
    assert set(stored("product__public_id").values()) == {"SKU-1"}

    nobody = {"seller": "nobody", "id": "A"}
    gone = platform.call("POST withdrawals", {"offers": [acme, nobody, acme]})

    assert gone == {"withdrawn": 1, "unknown": [nobody]}
    assert [name for name, at in stored("withdrawn_at").items() if at] == ["acme/A"]


def test_dry_runs_of_batches_store_nothing(platform, send):
    send(OFFERS)
    before = stored("product__public_id")
    new = {"seller": "new", "id": "A", "title": "Bell"}
    group = {"seller": "acme", "id": "A", "product": "SKU-1"}

    assert platform.call("PUT offers?dry_run=true", {"offers": [new]})["created"] == 1
    assert platform.call("PUT groups?dry_run=true", {"groups": [group]})["created"] == 1
    assert stored("product__public_id") == before
    assert Seller.objects.count() == 2


def test_a_batch_needs_no_query_for_each_seller(platform):
    offers = [{"seller": f"shop {n}", "id": "A", "title": "Bell"} for n in range(200)]

    with CaptureQueriesContext(connection) as queries:
        assert platform.call("PUT offers", {"offers": offers})["created"] == 200

    assert len(queries) < 50


def test_a_revoked_key_is_refused(platform):
    revoke_platform_keys()

    assert platform.get("/api/v1/platform/uploads").status_code == 401


def test_every_batch_takes_whole_numbers_as_ids(platform):
    offer = {"seller": "acme", "id": 1}
    platform.call("PUT offers", {"offers": [offer | {"title": "Bell"}]})

    assert platform.call("PUT groups", {"groups": [offer | {"product": 77}]})["created"] == 1
    assert stored("product__public_id") == {"acme/1": "77"}
    assert platform.call("POST withdrawals", {"offers": [offer]})["withdrawn"] == 1


def test_an_admins_upload_is_kept_from_the_platform_and_from_its_seller(
    platform, partner, work_off, server, settings
):
    settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"]
    create_webhook(seller_id=partner.seller_id, url=server.url, events=["upload.finished"])
    file = SimpleUploadedFile("offers.csv", b"id,title\nA,Bell\n")
    sent = receive_console_upload(file=file, seller="partner")
    work_off()
    confirm_upload(sent)
    work_off()

    assert stored("title") == {"partner/A": "Bell"}
    assert not WebhookDelivery.objects.exists()
    for client, address in ((platform, "/api/v1/platform/uploads"), (partner, "/api/v1/uploads")):
        assert client.get(address).json()["results"] == []
        assert client.get(f"{address}/{sent.public_id}").status_code == 404
