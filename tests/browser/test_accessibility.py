"""axe-core finds nothing serious on the engines' pages or in the portal, in either theme."""

import pytest
from django.urls import reverse

from access.preferences import THEME_COOKIE
from catalog.categories.paths import find_category
from partners.appeals.filing import file_appeal
from partners.keys import create_key
from partners.models import Webhook
from partners.webhooks.services import send_test
from publishing.publisher import publish_waiting
from recall.review import asking
from recall.serving.tags import find_tag
from tests.browser import accessibility
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.flagging import KETTLES, LAMPS, sound_catalog, stray
from tests.support.recalling import Storefront
from tests.support.selling import Portal


@pytest.fixture(params=["light", "dark"])
def check(request, live_server, transactional_db, page):
    """Opens a page in the theme, and has it checked."""
    theme = request.param
    page.context.add_cookies([{"name": THEME_COOKIE, "value": theme, "url": live_server.url}])

    def check(path, status=200):
        assert page.goto(live_server.url + path).status == status
        assert page.locator("html").get_attribute("data-theme") == theme
        accessibility.check(page)

    return check


def test_curators_pages_are_accessible(check, page, curator, tmp_path):
    shop = Storefront(tmp_path).stock().campers().build()
    asking.ask_about_tag(key="tent", curator=curator)
    neighbour = find_tag("tent").neighbours(1)[0].tag
    asking.ask_about_edge(key="tent", other_key=neighbour.key, curator=curator)
    tent, stove = (shop.offer(name).product.public_id for name in ("tent0", "stove0"))
    asking.ask_about_pair(public_id=tent, other_id=stove, curator=curator)
    sound_catalog()
    file_appeal(offer=stray("Desk light"), kind="category", note="It is a lamp.", category=LAMPS)

    check("/categories")  # leads to the sign-in page
    sign_in(page, "curator", PASSWORD)
    for path in (
        *(f"/review/{kind}" for kind in ("anomalies", "appeals", "tags", "edges", "similar")),
        "/categories",
        f"/categories/{find_category(KETTLES).pk}",
        "/categories/names",
        "/tags",
        "/tags/tag?key=tent",
        "/shoppers",
        "/shoppers/shopper?name=camper1",
    ):
        check(path)
    check("/nowhere", status=404)
    check("/portal", status=403)


def test_portal_is_accessible(check, page):
    sound_catalog()
    portal = Portal("potter")
    portal.drop("id,title,price\nA1,Steel kettle,12.50\nA2,,3.00\n")
    appealed, _ = portal.stock("K1", "K2", product_type=KETTLES, price="20")
    file_appeal(offer=appealed, kind="category", note="It is a lamp.", category=LAMPS)
    [sold] = portal.stock("K3", gtin="4006381333931", colour="Red")
    publish_waiting()
    create_key(seller_id=portal.seller_id, name="Warehouse")
    # No worker runs, so the test message only waits.
    webhook = Webhook.objects.create(
        seller_id=portal.seller_id, url="http://127.0.0.1/hooks", events=["offer.matched"]
    )
    send_test(webhook)

    check("/portal")  # leads to the sign-in page
    sign_in(page, "potter", PASSWORD)
    for path in (
        "/portal",
        portal.page,
        "/portal/offers",
        "/portal/offers/offer?id=K1",
        "/portal/products?q=4006381333931",
        reverse("portal-sell", query={"id": sold.product.public_id}),
        "/portal/appeals",
        "/portal/keys",
        "/portal/webhooks",
        reverse("portal-webhook", args=[webhook.public_id]),
    ):
        check(path)
