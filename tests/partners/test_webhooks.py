import json
import re
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from catalog.categories.paths import find_category
from catalog.models import Seller
from catalog.taxonomy.category_names import map_name
from common.errors import Refused
from common.progress import SILENT
from jobs import outbox
from jobs.models import Job
from jobs.runner import run_next
from partners.appeals.filing import file_appeal
from partners.models import Webhook, WebhookDelivery
from partners.webhooks import attempts, services, withholding
from partners.webhooks.selectors import deliveries_of, has_work
from partners.webhooks.sending import send_due
from partners.webhooks.services import create_webhook, delete_webhook, retry_delivery, send_test
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support.matching import Market
from tests.support.shop import BOOKS, PHONES, TOYS, Shop
from tests.support.web import answer, drip


class Receiver:
    """A seller's webhook. It gives the `answers` in turn, and 204 after them."""

    def __init__(self, server, seller="partner", events=None):
        self.answers, self.requests = [], []
        path = f"/hook{len(server.pages)}"
        server.pages[path] = self._take
        seller_id = Seller.objects.get(name=seller).pk
        self.webhook = create_webhook(seller_id=seller_id, url=server.url + path, events=events)

    def _take(self, request):
        self.requests.append((request.body, dict(request.headers)))
        (self.answers.pop(0) if self.answers else answer(204))(request)

    def heard(self):
        """What has arrived since the last call, verified."""
        deliver()
        taken, self.requests = self.requests, []
        messages = [Verifier(self.webhook.secret).verify(*request) for request in taken]
        return [(message["type"], message["data"]) for message in messages]

    def state(self):
        return Webhook.objects.get(pk=self.webhook.pk)


def deliver():
    outbox.drain()
    send_due(progress=SILENT)


def let_pass(**span):
    """Move every stored time into the past."""
    for model, names in [
        (Webhook, ["paused_until", "failing_since"]),
        (WebhookDelivery, ["created_at", "next_attempt_at"]),
    ]:
        model.objects.update(**{name: F(name) - timedelta(**span) for name in names})


def flag(shop, *ids):
    """One message for each."""
    for name in ids:
        shop.assess(name)
        outbox.drain()


@pytest.fixture
def host(network, settings):
    settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"]
    return network.serve()


@pytest.fixture
def shop(db, tmp_path, curator):
    shop = Shop(tmp_path, curator)
    shop.send("x", "y", image_link="")
    outbox.drain()
    return shop


@pytest.fixture
def receiver(shop, host):
    return Receiver(host)


def test_a_finished_upload_is_announced_by_the_worker(partner, host, import_waiting):
    receiver = Receiver(host)
    upload = partner.upload("id,title\nA,Bell\n").json()
    import_waiting()
    outbox.drain()
    assert run_next(kind="webhooks")
    [(body, _)] = receiver.requests
    assert json.loads(body)["type"] == "upload.finished"
    [(_, data)] = receiver.heard()
    assert (data["id"], data["status"], data["dry_run"]) == (upload["id"], "done", False)


def test_each_seller_hears_of_its_own_matches_alone(db, host):
    market = Market()
    market.add("abc")
    receivers = [Receiver(host, f"shop-{name}") for name in "abc"]
    before = market.product_ids()
    market.label(("ab", 1), ("ac", 1))

    def moved(name):
        entry = {"id": name, "product": before["a"], "previous_product": before[name]}
        return [("offer.matched", {"offers": [entry]})]

    assert [receiver.heard() for receiver in receivers] == [[], moved("b"), moved("c")]


def test_a_curators_move_and_its_undo_are_announced_but_not_the_sellers_own(shop, host):
    receiver = Receiver(host, events=["offer.moved"])
    shop.send("y", product_type=TOYS)
    shop.assess("x")
    decision = shop.answer("move", "x", to=PHONES)
    entry = {"id": "x", "category": PHONES, "previous_category": BOOKS}
    assert receiver.heard() == [("offer.moved", {"offers": [entry]})]
    shop.undo(decision)
    assert receiver.heard()[0][1]["offers"][0]["category"] == BOOKS
    shop.undo(shop.answer("move", "x", to=PHONES))
    assert receiver.heard() == []


def test_a_flag_is_announced_once(shop, receiver):
    shop.assess("x", reason="price")
    assert receiver.heard() == [("offer.flagged", {"offers": [{"id": "x", "reason": "price"}]})]
    shop.assess("x", reason="price", suspicion=0.95)
    assert receiver.heard() == []


def test_an_appeals_outcome_and_its_undo_are_announced(shop, host, curator):
    receiver, other = Receiver(host, events=["appeal.decided"]), Receiver(host, "shop")
    appeal = file_appeal(offer=shop.offer("x"), kind="category", note="A phone.", category=PHONES)
    item = open_items("appeals").get()
    shop.undo(record_decision(item_id=item.pk, curator=curator, verdict="uphold"))
    told = [(data["id"], data["offer"], data["status"]) for _, data in receiver.heard()]
    assert told == [(str(appeal.public_id), "x", status) for status in ("upheld", "open")]
    assert other.heard() == []
    undone, decided = (json.loads(each.body) for each in deliveries_of(receiver.webhook))
    assert undone["timestamp"] > decided["timestamp"]


def test_nothing_is_sent_of_a_change_that_is_rolled_back(shop, receiver):
    with transaction.atomic():
        shop.assess("x")
        transaction.set_rollback(True)
    assert receiver.heard() == []


def test_many_offers_travel_in_few_messages(shop, receiver, django_assert_max_num_queries):
    shop.send(*(f"n{number}" for number in range(1_098)), image_link="")
    outbox.drain()
    map_name(seller=shop.offer("x").seller, name=BOOKS, category=find_category(TOYS))
    with django_assert_max_num_queries(80):
        outbox.drain()
    assert [len(data["offers"]) for _, data in receiver.heard()] == [500, 500, 100]


def test_sellers_without_webhooks_cost_no_message_and_no_job(shop, django_assert_max_num_queries):
    shop.assess("x", "y")
    events = list(outbox.Event.objects.filter(topic="offers.flagged"))
    with django_assert_max_num_queries(2):
        withholding.hear(events)
    assert events
    assert not Job.objects.filter(kind="webhooks").exists()


def test_a_retry_waits_its_turn_keeps_its_id_and_is_logged_without_the_body(shop, receiver):
    receiver.answers = [answer(500, b"secret trace")]
    flag(shop, "x")
    deliver()
    assert (len(receiver.requests), has_work()) == (1, False)
    let_pass(seconds=16)
    assert has_work()
    deliver()

    [delivery] = deliveries_of(receiver.webhook)
    sent = {(body, headers["webhook-id"]) for body, headers in receiver.requests}
    assert sent == {(delivery.body.encode(), str(delivery.public_id))}
    log = [(attempt.status_code, attempt.error) for attempt in delivery.log.all()]
    assert log == [(500, "The server answered 500."), (204, "")]
    assert (delivery.status, receiver.state().failing_since) == ("delivered", None)


def test_retry_after_holds_back_every_message(shop, receiver):
    receiver.answers = [answer(429, Retry_After=3600)]
    flag(shop, "x", "y")
    assert len(receiver.heard()) == 1
    let_pass(minutes=59)
    assert receiver.heard() == []
    let_pass(minutes=2)
    assert len(receiver.heard()) == 2


def test_a_message_that_is_always_refused_ends_alone(shop, receiver):
    receiver.answers = [answer(400), answer(204), *[answer(400)] * 20]
    flag(shop, "x", "y")
    assert len(receiver.heard()) == 2
    for wait in attempts.WAITS:
        Webhook.objects.update(failing_since=None)  # other messages get through meanwhile
        let_pass(seconds=wait.total_seconds())
        deliver()
    assert [each.status for each in deliveries_of(receiver.webhook)] == ["delivered", "failed"]
    assert receiver.state().active


def test_a_day_of_failure_switches_it_off_until_a_test_gets_through(shop, receiver):
    receiver.answers = [answer(503)] * 9
    flag(shop, "x")
    for wait in (timedelta(), *attempts.WAITS):
        assert receiver.state().active
        let_pass(seconds=wait.total_seconds())
        assert len(receiver.heard()) == 1
    assert "for a day" in receiver.state().disabled_reason
    flag(shop, "y")
    [delivery] = deliveries_of(receiver.webhook)
    with pytest.raises(Refused, match="switched off"):
        retry_delivery(delivery)

    send_test(receiver.webhook)
    assert receiver.heard() == [("webhook.test", {})]
    retry_delivery(delivery)
    assert receiver.heard()[0][1]["offers"][0]["id"] == "x"


def test_gone_switches_it_off_at_once(shop, receiver):
    receiver.answers = [answer(410)]
    flag(shop, "x", "y")
    assert len(receiver.heard()) == 1
    assert not receiver.state().active
    assert "410" in receiver.state().disabled_reason
    assert {each.status for each in deliveries_of(receiver.webhook)} == {"failed"}


def test_a_redirect_is_not_followed(receiver, host):
    receiver.answers = [answer(307, Location="/elsewhere")]
    delivery = send_test(receiver.webhook)
    deliver()
    delivery.refresh_from_db()
    assert (delivery.status, host.asked) == ("failed", ["/hook0"])
    assert "Redirects are not followed" in delivery.last_error


@pytest.mark.parametrize(
    ("beginning", "error"),
    [
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", "The server took too long."),
        (b"HTTP/1.1 200 OK\r\n\r\n", ""),
    ],
)
def test_an_endless_answer_holds_nobody(receiver, monkeypatch, beginning, error):
    monkeypatch.setattr(attempts, "SECONDS_TO_ANSWER", 0.5 if error else 60)
    receiver.answers = [drip(beginning)]
    send_test(receiver.webhook)
    deliver()
    assert [(each.attempts, each.last_error) for each in WebhookDelivery.objects.all()] == [
        (1, error)
    ]


def test_a_slow_receiver_holds_up_no_other(shop, host):
    slow, quick, quick_is_done = Receiver(host), Receiver(host), threading.Event()
    slow.answers = [lambda request: answer(204 if quick_is_done.wait(8) else 500)(request)]
    quick.answers = [answer(204), lambda request: (quick_is_done.set(), answer(204)(request))]
    flag(shop, "x", "y")
    deliver()
    assert [each.status for each in WebhookDelivery.objects.all()] == ["delivered"] * 4


def test_old_deliveries_are_deleted(shop, receiver):
    flag(shop, "x")
    deliver()
    let_pass(days=20)
    flag(shop, "y")
    deliver()
    let_pass(days=12)
    assert has_work()
    deliver()
    [kept] = deliveries_of(receiver.webhook)
    assert kept.created_at > timezone.now() - timedelta(days=13)


def test_a_deleted_webhook_is_sent_nothing_more(shop, receiver):
    flag(shop, "x")
    pending = WebhookDelivery.objects.get()
    delete_webhook(receiver.webhook)
    attempts.record(pending.pk, attempts.Answer(204))
    assert (receiver.heard(), Webhook.objects.count()) == ([], 0)


def test_a_private_host_is_refused_even_where_photos_may_come_from_it(partner, server, network):
    network.names["images.example"] = ["127.0.0.1"]
    for host in ("127.0.0.1", "images.example", "2130706433"):
        with pytest.raises(Refused, match="private network"):
            create_webhook(seller_id=partner.seller_id, url=f"http://{host}:{server.server_port}/")
    assert network.dialled == []


def test_the_address_is_checked_again_at_every_attempt(receiver, network, settings):
    settings.PRIVATE_HOSTS, settings.WEBHOOK_PRIVATE_HOSTS = ["127.0.0.1"], []
    send_test(receiver.webhook)
    deliver()
    assert WebhookDelivery.objects.get().last_error == "The address is in a private network."
    assert network.dialled == []


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"url": "ftp://shop.example/"}, "not an http"),
        ({"url": "shop.example/hook"}, "not an http"),
        ({"url": "https://unknown.example/"}, "not found"),
        ({"url": "https://shop.example:port/"}, "malformed"),
        ({"url": "https://me:word@shop.example/"}, "name or password"),
        ({"url": "https://shop.example/\r\nX:1"}, "invisible character"),
        ({"url": "https://shop.example/" + "x" * 2000}, "longer than"),
        ({"events": ["offer.sold"]}, "no event 'offer.sold'"),
        ({"events": []}, "at least one"),
    ],
)
def test_a_webhook_that_cannot_work_is_refused_with_the_reason(partner, host, fields, reason):
    with pytest.raises(Refused, match=reason):
        create_webhook(seller_id=partner.seller_id, **{"url": host.url, **fields})


def test_a_seller_has_a_limited_number_of_webhooks(partner, host):
    for _ in range(services.MOST_WEBHOOKS):
        Receiver(host)
    with pytest.raises(Refused, match="10 webhooks"):
        Receiver(host)


def test_the_guides_receiver_takes_our_messages_and_no_forgery(receiver, host, monkeypatch, capsys):
    guide = (Path(__file__).parents[2] / "docs" / "sellers.md").read_text()
    monkeypatch.setenv("WEBHOOK_SECRET", receiver.webhook.secret)
    example = {"__name__": "example"}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], example)
    host.RequestHandlerClass = example["Receiver"]
    forger = create_webhook(seller_id=receiver.webhook.seller_id, url=host.url)

    sent = [send_test(webhook) for webhook in (receiver.webhook, forger)]
    deliver()
    retry_delivery(sent[0])
    deliver()

    assert [[a.status_code for a in each.log.all()] for each in sent] == [[204, 204], [401]]
    assert capsys.readouterr().out == "webhook.test {}\n"
