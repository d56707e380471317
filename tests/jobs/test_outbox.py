import pytest
from django.db import transaction

from jobs import outbox
from jobs.models import Job

pytestmark = pytest.mark.django_db


def listen(consumer, *topics):
    heard = []
    outbox.subscribe(consumer, topics, lambda events: heard.extend(e.payload["n"] for e in events))
    return heard


def test_each_consumer_hears_its_topics_once_and_in_order(monkeypatch):
    monkeypatch.setattr(outbox, "BATCH_SIZE", 2)
    everything, only_b = listen("first", "a", "b"), listen("second", "b")
    for number, topic in enumerate("abcab"):
        outbox.publish(topic, {"n": number})

    assert [outbox.drain(), outbox.drain()] == [6, 0]
    assert (everything, only_b) == ([0, 1, 3, 4], [1, 4])


def test_rolled_back_change_is_never_announced():
    heard = listen("first", "a")
    with transaction.atomic():
        outbox.publish("a", {"n": 1})
        transaction.set_rollback(True)

    outbox.drain()

    assert heard == []


def test_failing_consumer_keeps_its_events_and_holds_up_no_other():
    def write_then_fail(events):
        Job.objects.create(kind="half-done")
        raise RuntimeError

    outbox.subscribe("broken", ["a"], write_then_fail)
    healthy = listen("healthy", "a")
    outbox.publish("a", {"n": 1})

    outbox.drain()
    mended = listen("broken", "a")
    outbox.drain()

    assert healthy == mended == [1]
    assert not Job.objects.exists()


def test_what_a_consumer_publishes_is_delivered_in_the_same_drain():
    outbox.subscribe("relay", ["a"], lambda events: outbox.publish("b", {"n": 7}))
    heard = listen("listener", "b")
    outbox.publish("a", {})

    outbox.drain()

    assert heard == [7]
