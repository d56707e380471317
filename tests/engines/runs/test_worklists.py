"""Runs that look only at the offers that events named."""

import re

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from anomalies import triggers as anomaly_triggers
from anomalies.engine import ENGINE
from anomalies.pipeline.runs import run
from catalog.models import Offer
from common.progress import SILENT
from engines.runs import worklists
from engines.runs.worklists import Worklist
from jobs import outbox
from recall import triggers as recall_triggers
from recall.pipeline import changes, patching
from recall.serving.current import current_ranker
from tests.support.recalling import Storefront
from tests.support.taxonomy import do


@pytest.fixture
def shop(db, tmp_path, monkeypatch):
    """Its 24 offers count as many, and about four of them as few."""
    shop = Storefront(tmp_path).stock()
    monkeypatch.setattr(worklists, "last_offer", lambda: 450)
    monkeypatch.setattr(patching, "FEWEST_PRODUCTS", 20)
    monkeypatch.setattr(patching, "PATCHED_SHARE", 0.75)
    monkeypatch.setattr(changes, "OFFERS_PER_RANGE", 1)
    for _ in range(2):  # the second hears of the first one's models
        run_engines(shop)
    return shop


def run_engines(shop):
    """Returns the queries that go through all offers."""
    outbox.drain()
    with CaptureQueriesContext(connection) as queries:
        run(progress=SILENT)
        shop.build()
    by_key = re.compile(r'"(id|product_id|offer_id)" (IN \(|= ANY|>= )|"seller"|is_own')
    read = [query["sql"] for query in queries if 'FROM "catalog_offer"' in query["sql"]]
    return [sql for sql in read if not by_key.search(sql)]


def test_a_new_offer_and_a_merge_are_taken_in_without_a_query_through_all_offers(shop):
    shop.send("fresh", title="Brass lamp", product_type=shop.rows["mug0"]["product_type"])
    assert run_engines(shop) == []
    assert shop.offer("fresh").assessment
    assert shop.found("lamp") == ["fresh"]

    shop.group(["mug0", "mug1"])
    outbox.drain()
    with CaptureQueriesContext(connection) as queries:
        shop.build()
    assert not any("revisions" in query["sql"] for query in queries)
    assert len(set(current_ranker().index.rows.rows)) == 24


def test_the_sweep_has_the_next_run_find_what_no_event_named(shop):
    Offer.objects.filter(external_id="mug0").update(title="Desk lamp", revision=F("revision") + 1)
    shop.send("tent0", price="3")
    run_engines(shop)
    assert ENGINE.unscored().get().external_id == "mug0"

    assert anomaly_triggers.has_work()
    assert recall_triggers.has_work()
    shop.send("tent0", price="4")
    assert run_engines(shop)

    assert shop.found("lamp") == ["mug0"]
    assert not anomaly_triggers.has_work()
    assert not recall_triggers.has_work()


@pytest.mark.parametrize("cause", ["nothing", "unheard", "tree", "many", "context"])
def test_other_causes_have_a_run_look_at_every_offer(db, tmp_path, monkeypatch, cause):
    monkeypatch.setattr(worklists, "last_offer", lambda: 450)
    shop = Storefront(tmp_path).stock()
    outbox.drain()
    Worklist.read(ENGINE).finish()
    shop.send("mug0", "mug1", "mug2", price="3")
    outbox.drain()
    work = Worklist.read(ENGINE)
    assert len(work.offer_ids) == 3
    work.finish()

    if cause != "nothing":
        shop.send(*["mug0", "mug1"][: 1 + (cause == "many")], price="4")
        outbox.drain()
    if cause == "tree":
        do("rename", category="Outdoors > Cooking", name="Galley")
        outbox.drain()
    if cause == "unheard":
        shop.send("mug3", price="4")

    assert Worklist.read(ENGINE, context="other" * (cause == "context")).offer_ids is None
