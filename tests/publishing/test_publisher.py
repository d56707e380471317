"""When the work is done, and how much of it."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from jobs import outbox, sweep
from jobs.models import Delivery, Job
from publishing import backlog, triggers
from publishing.publisher import publish_batch
from tests.support.mirroring import Mirror


def names(count):
    return [f"n{number}" for number in range(count)]


def test_worker_publishes_a_catalog_that_is_older_than_the_feed(market, work_off):
    Delivery.objects.all().delete()

    sweep.sweep()
    Job.objects.exclude(kind=triggers.JOB).delete()
    work_off()

    assert Mirror().take_snapshot().product_ids() == market.product_ids()
    assert not triggers.has_work()


def test_small_change_is_published_at_once_and_a_large_one_by_a_job(
    market, mirror, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(backlog, "BATCH_SIZE", 5)
    for offers, published, jobs in ((["n"], 1, 0), (names(6), 0, 1)):
        market.add(offers)
        with django_capture_on_commit_callbacks(execute=True):
            outbox.drain()
        assert len(mirror.follow()) == published
        assert Job.objects.filter(kind=triggers.JOB).count() == jobs


def test_new_price_does_not_wait_behind_an_import(market, mirror, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH_SIZE", 5)
    market.add(names(20))
    outbox.drain()
    market.add("x", price="3", product_type="Toys")
    outbox.drain()

    publish_batch()

    mirror.follow()
    assert mirror.product_of("x")["best_offer"]["price"] == "3.00"
    assert len(mirror.products) == 4 + 4


def test_queries_do_not_grow_with_the_batch(market, mirror):
    counts = []
    for offers in (["n"], names(40)):
        market.add(offers, price="5", product_type="Toys")
        outbox.drain()
        with CaptureQueriesContext(connection) as queries:
            assert publish_batch() == len(offers)
        counts.append(len(queries))

    assert counts[0] == counts[1]
