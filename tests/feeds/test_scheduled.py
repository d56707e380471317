"""Files at an address, from a real server."""

import gzip
from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Offer
from catalog.sellers import get_or_create_seller
from common.errors import Refused
from common.progress import SILENT
from feeds.models import ScheduledFeed, Upload
from feeds.scheduled.fetching import fetch_due
from feeds.scheduled.services import add_feed, due_feeds, fetch_now
from feeds.uploads.services import confirm_upload
from feeds.uploads.worker import import_uploads
from jobs import outbox
from partners.models import WebhookDelivery
from partners.webhooks.services import create_webhook
from tests.support.selling import Partner, Portal
from tests.support.web import answer

FILE = b"id,title,price\nA,Bell,5\nB,Pump,6\nC,Oil,7\n"


@pytest.fixture
def subscribe(db, server, settings):
    settings.FEED_PRIVATE_HOSTS = settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"]

    def add(page=FILE, mode="replace", path="/feed.csv"):
        server.pages[path] = page
        return add_feed(
            seller_id=get_or_create_seller("shop").pk,
            url=server.url + path,
            mode=mode,
            every_hours=6,
        )

    return add


def fetched(**changes):
    """The feed, once its time has come and the workers are done."""
    ScheduledFeed.objects.update(due_at=timezone.now(), **changes)
    fetch_due(progress=SILENT)
    import_uploads(progress=SILENT)
    outbox.drain()
    outbox.drain()
    return ScheduledFeed.objects.get()


def listed():
    return Offer.objects.filter(withdrawn_at=None).count()


def test_file_is_imported_and_then_asked_for_only_if_it_changed(subscribe):
    asked = []

    def page(request):
        asked.append((request.headers["If-None-Match"], request.headers["If-Modified-Since"]))
        whole = answer(
            body=gzip.compress(FILE), ETag='"1"', Last_Modified="Monday", Content_Encoding="gzip"
        )
        (answer(304) if asked[-1][0] else whole)(request)

    subscribe(page)
    fetched()
    feed = fetched()

    assert asked == [(None, None), ('"1"', "Monday")]
    assert (listed(), Upload.objects.get().file_name, feed.warning) == (3, "feed.csv", "")
    assert timedelta(hours=5) < feed.due_at - timezone.now() <= timedelta(hours=6)
    assert not due_feeds().exists()


def test_the_same_file_is_imported_again_only_on_request(subscribe):
    subscribe()
    fetched()
    fetch_now(fetched())
    assert Upload.objects.count() == 1
    fetched()
    assert Upload.objects.count() == 2


def test_a_short_file_is_held_with_a_warning_until_a_whole_one_follows_or_it_is_confirmed(
    subscribe, server
):
    subscribe()
    fetched()
    for cut in (b"id,title,price\nA,Bell,5\n", b"id,title,price\nB,Pump,6\n"):
        server.pages["/feed.csv"] = cut
        assert (fetched().warning.code, listed()) == ("feed_held", 3)
    assert [each.status for each in Upload.objects.order_by("pk")] == ["done", "cancelled", "held"]

    confirm_upload(Upload.objects.get(status="held"))
    fetched()

    assert (fetched().warning, listed()) == ("", 1)


@pytest.mark.parametrize(
    ("page", "code"),
    [
        (answer(404), "feed_unreachable"),
        (answer(body=FILE[:20], Content_Length=len(FILE)), "feed_unreachable"),
        (answer(302, Location="http://10.0.0.1/feed.csv"), "feed_unreachable"),
        (b"<html><body>Sign in</body></html>", "feed_refused"),
    ],
)
def test_failure_changes_nothing_and_seller_and_admin_are_told(
    subscribe, server, client, admin, page, code
):
    create_webhook(seller_id=subscribe().seller_id, url=server.url, events=["feed.warning"])
    fetched()
    server.pages["/feed.csv"] = page
    fetched()

    assert (fetched().warning.code, listed()) == (code, 3)
    assert code in WebhookDelivery.objects.get().body
    client.force_login(admin)
    assert "1 feed needs attention" in client.get("/").text
    assert (
        "1 feed precisa de atenção"
        in Portal("shop").get("/portal/offers", headers={"Accept-Language": "pt-BR"}).text
    )
    assert "needs attention" not in Portal("rival").get("/portal").text

    server.pages["/feed.csv"] = FILE + b"D,Tape,1\n"
    assert fetched().warning == ""


def test_passing_failure_is_tried_again_soon(subscribe):
    subscribe(answer(503))

    assert fetched().due_at - timezone.now() <= timedelta(minutes=5)


def test_file_that_stops_changing_goes_stale(subscribe):
    subscribe()
    fetched()

    assert (
        "not changed for 8 days" in fetched(changed_at=timezone.now() - timedelta(days=8)).warning
    )


def test_private_address_is_refused_even_where_photos_may_come_from_it(subscribe, settings):
    settings.FEED_PRIVATE_HOSTS = []
    with pytest.raises(Refused, match="private network"):
        subscribe()


def test_two_feeds_cannot_withdraw_each_others_offers(subscribe):
    subscribe()
    subscribe(mode="prices", path="/stock.csv")
    with pytest.raises(Refused, match="other feed's offers"):
        subscribe(mode="merge", path="/more.csv")


def test_api_signs_in_with_the_address_and_never_shows_its_password(subscribe, server):
    partner, heard = Partner("shop"), []
    server.pages["/f"] = lambda request: (
        heard.append(request.headers["Authorization"]),
        answer(body=FILE)(request),
    )

    added = partner.call(
        "POST feeds", {"url": server.url.replace("//", "//ann:p%40ss@") + "/f"}
    ).json()
    fetched()

    assert heard == ["Basic YW5uOnBAc3M="]
    assert partner.read("feeds")["results"][0]["url"] == f"{server.url}/f"
    assert partner.call(f"DELETE feeds/{added['id']}").status_code == 204
    assert listed() == 3
