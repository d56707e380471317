import pytest

from partners.models import Appeal, Webhook


@pytest.fixture
def appeal(partner):
    offers = [{"id": name, "title": name, "product_type": f"Cycling > {name}"} for name in "AB"]
    partner.call("PUT offers", {"offers": offers})
    return {"offer": "A", "kind": "category", "category": "Cycling > B", "note": "<b>=Wrong</b>"}


@pytest.fixture
def webhook(partner, network):
    network.names["shop.example"] = ["93.184.216.34"]
    return partner.call("POST webhooks", {"url": "https://shop.example/hooks"}).json()


def test_appeal_is_filed_listed_and_withdrawn(partner, appeal):
    response = partner.call("POST appeals", appeal)

    filed = partner.get(response["Location"]).json()
    assert (response.status_code, filed["status"]) == (201, "open")
    assert appeal.items() <= filed.items()
    assert partner.read("appeals?status=open")["results"] == [filed]
    assert partner.call("POST appeals", appeal).status_code == 422
    assert partner.call(f"POST appeals/{filed['id']}/withdraw").json()["status"] == "withdrawn"
    assert partner.read("appeals?status=open")["results"] == []


def test_decided_appeal_cannot_be_withdrawn(partner, appeal):
    filed = partner.call("POST appeals", appeal).json()
    Appeal.objects.update(status=Appeal.Status.DENIED)

    assert partner.call(f"POST appeals/{filed['id']}/withdraw").status_code == 409


def test_webhook_shows_its_secret_once_and_logs_a_test(partner, webhook):
    address = f"webhooks/{webhook['id']}"

    test = partner.call(f"POST {address}/test")

    assert webhook.pop("secret") == Webhook.objects.get().secret
    assert partner.read("webhooks")["results"] == [partner.read(address)] == [webhook]
    assert partner.get(test["Location"]).json()["results"] == [test.json()]
    assert partner.call(f"DELETE {address}").status_code == 204
    assert not Webhook.objects.exists()


def test_webhook_to_a_private_address_is_refused(partner, network):
    response = partner.call("POST webhooks", {"url": network.serve().url})

    assert (response.status_code, network.dialled) == (422, [])


def test_seller_reaches_nothing_of_anothers(partner, rival, appeal, webhook):
    filed = partner.call("POST appeals", appeal).json()["id"]
    upload = partner.upload("id,title\nA,Bell\n").json()["id"]
    requests = [
        *(f"GET uploads/{upload}{part}" for part in ("", "/preview", "/report")),
        *(f"POST uploads/{upload}/{action}" for action in ("confirm", "cancel")),
        f"GET appeals/{filed}",
        f"POST appeals/{filed}/withdraw",
        *(f"GET webhooks/{webhook['id']}{part}" for part in ("", "/deliveries")),
        f"POST webhooks/{webhook['id']}/test",
        f"DELETE webhooks/{webhook['id']}",
    ]

    assert {rival.call(request).status_code for request in requests} == {404}
    assert rival.call("POST appeals", appeal).status_code == 404
    assert not any(rival.read(name)["results"] for name in ("uploads", "appeals", "webhooks"))
