import pytest
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from access.keys import find_key
from access.models import User
from catalog import topics
from catalog.models import Offer
from partners.appeals.filing import appeals_of
from partners.keys import keys_of
from partners.webhooks.news import READERS
from partners.webhooks.selectors import deliveries_of, webhooks_of
from tests.conftest import PASSWORD
from tests.support.selling import Portal


@pytest.fixture
def portal(db):
    return Portal("acme")


def listed(portal, **query):
    return [offer.external_id for offer, _ in portal.get("/portal/offers", query).context["rows"]]


def test_signing_in_leads_a_seller_to_the_portal(portal, client):
    page = client.post("/sign-in", {"username": "acme", "password": PASSWORD}, follow=True)

    assert page.request["PATH_INFO"] == "/portal"
    assert ("Webhooks" in page.text, "Policies" in page.text) == (True, False)


@pytest.mark.parametrize(("role", "seller_id"), [("seller", None), ("curator", 1)])
def test_role_and_seller_go_together(db, role, seller_id):
    with pytest.raises(IntegrityError):
        User.objects.create_user("half", PASSWORD, role, seller_id)


def test_offers_can_be_searched_filtered_and_withdrawn(portal):
    odd = "a/../b&c?#"
    portal.stock("A1", "A2", odd)
    Portal("rival").stock("A1", "B1")
    Offer.objects.filter(external_id="A2").update(price_is_wrong=True)

    for _ in range(2):
        page = portal.post(reverse("portal-withdraw", query={"id": odd}), follow=True)

    assert "This offer is withdrawn" in page.text
    assert listed(portal, q="KETTLE a1") == ["A1"]
    assert listed(portal, show="listed") == ["A1", "A2"]
    assert listed(portal, show="flagged") == ["A2"]
    assert listed(portal, show="withdrawn", page="x", q="\0") == [odd]
    assert portal.get("/portal/offers/offer", {"id": "\0"}).status_code == 404


def test_more_offers_take_no_more_queries(portal):
    def queries(*ids):
        portal.stock(*ids, product_type="Home")
        with CaptureQueriesContext(connection) as captured:
            portal.get("/portal/offers")
        return len(captured)

    assert queries("A") == queries(*"BCDEFG")


def test_appeal_is_filed_once_and_can_be_taken_back(portal):
    portal.stock("A1", product_type="Books")
    portal.stock("A2", product_type="Home > Kitchen")
    url, form = "/portal/offers/appeal?id=A1", {"kind": "category", "note": "It <b>boils</b>"}

    refused = portal.post(url, form)
    assert (refused.status_code, "It &lt;b&gt;boils" in refused.text) == (400, True)
    assert refused.context["tree"] == ["Home", "Home > Kitchen"]

    for _ in range(2):
        portal.post(url, form | {"category": "Home > Kitchen"})
    [appeal] = appeals_of(portal.seller_id)
    assert "With the curators" in portal.get("/portal/appeals").text

    assert (
        "Withdrawn" in portal.post(f"/portal/appeals/{appeal.public_id}/withdraw", follow=True).text
    )


def test_key_is_shown_once_kept_nowhere_and_can_be_revoked(portal):
    made = portal.post("/portal/keys", {"name": "Warehouse"})
    text = made.context["secret"]
    reloaded = portal.post("/portal/keys", {"name": "Warehouse"})
    [key] = keys_of(portal.seller_id)

    assert (find_key(text), "no-store" in made["Cache-Control"]) == (key, True)
    assert text in made.text
    assert text not in f"{reloaded.text} {dict(portal.session)} {portal.cookies}"

    portal.post(f"/portal/keys/{key.public_id}/revoke")
    assert find_key(text) is None


def test_webhook_is_added_once_tested_retried_and_deleted(portal, network, settings, work_off):
    settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"]
    form = {"url": network.serve().url, "events": ["offer.flagged"]}
    added, reloaded = (portal.post("/portal/webhooks", form) for _ in range(2))
    [webhook] = webhooks_of(portal.seller_id)
    page = f"/portal/webhooks/{webhook.public_id}"

    assert webhook.events == ["offer.flagged"]
    assert webhook.secret in added.text
    assert webhook.secret not in reloaded.text + portal.get(page).text

    portal.post(f"{page}/test")
    work_off()
    [delivery] = deliveries_of(webhook)
    assert "Send again" in portal.get(page).text
    portal.post(f"{page}/deliveries/{delivery.public_id}/retry")
    work_off()
    assert deliveries_of(webhook).get().attempts == 2

    portal.post(f"{page}/delete")
    assert not webhooks_of(portal.seller_id)


def test_refused_webhook_keeps_what_was_typed(portal, network):
    page = portal.post("/portal/webhooks", {"url": "shop dot com", "events": ["offer.moved"]})

    assert (page.status_code, 'value="shop dot com"' in page.text) == (400, True)
    assert not webhooks_of(portal.seller_id)


def test_moving_to_another_product_is_the_event_of_that_name(portal):
    events = {
        str(label): name for name, label in portal.get("/portal/webhooks").context["events"].items()
    }

    assert events["An offer moved to another product"] == READERS[topics.OFFERS_REGROUPED][0]
    assert events["An offer moved to another category"] == READERS[topics.OFFERS_REFILED][0]


def test_api_page_shows_a_seller_only_their_own_calls_and_how_to_verify(
    portal, partner, client, admin
):
    client.force_login(admin)
    page = portal.get("/api/v1/docs")
    whole = client.get("/api/v1/openapi.json").json()

    assert page.context["schema"] == partner.read("openapi.json")
    assert {"/api/v1/offers", "/api/v1/feeds"} <= page.context["schema"]["paths"].keys()
    assert {"/api/v1/platform/offers", "/api/v1/changes"} <= whole["paths"].keys() - page.context[
        "schema"
    ]["paths"].keys()
    assert "platformKey" not in page.text
    assert "webhook-signature" in page.text
