import json
import random
from collections import Counter
from contextlib import suppress
from itertools import combinations
from threading import Event

import pytest
from django.db import connection, transaction

from catalog import sellers
from catalog.families.arranging import join_families
from catalog.models import Import
from catalog.products import choices
from catalog.selectors import shown
from common.errors import Refused
from common.progress import SILENT
from feeds.importing.withdrawals import withdraw_offers
from feeds.reverts.services import revert_import
from feeds.tables import write_table
from matcher.models import Run
from matcher.pipeline.grouping import group_offers
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from matcher.runs.reverts import revert_run
from publishing import backlog, clusters, exports, feed
from publishing.publisher import publish_waiting
from reviews.services import undo_decision
from tests.support.mirroring import Mirror
from tests.support.threads import PATIENCE, at_once, in_thread

pytestmark = pytest.mark.django_db(transaction=True)
on_postgresql = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="SQLite's transactions cannot overlap."
)
ROUNDS = 4
ARRANGED, SCORED = "defghijk", "opqrstuvwyz"


class BusyDay:
    """Each method is one thread's work. `done` counts what was not refused."""

    def __init__(self, market, curator, admin):
        self.market, self.curator, self.admin, self.done = market, curator, admin, Counter()
        market.set(hold_above=1)
        market.add(ARRANGED + SCORED, price="20", product_type="Toys")
        self.send_variants(random.Random(0))

    def send_variants(self, rng):
        model = {"seller": "maker", "item_group_id": "G", "brand": "Orla", "title": "Kite"}
        colours = enumerate(rng.sample(["Red", "Blue", "Green", "Black"], 3))
        described = model | {"description": f"It flies {rng.random()} km high. " * 30}
        self.market.upload(*(described | {"id": f"kite{n}", "cor": cor} for n, cor in colours))

    def upload(self):
        rng = random.Random(1)
        for turn in range(ROUNDS):
            names = [*rng.sample(ARRANGED + SCORED, 4), f"new{turn}"]
            place = rng.choice(["Toys", "Books"])
            self.send_variants(rng)
            self.market.add(names, price=str(30 + turn), product_type=place, voltage=str(turn + 1))
            if turn % 2:
                revert_import(import_id=Import.objects.latest("pk").pk, admin=self.admin)
                self.done["reverted uploads"] += 1
            offer = self.market.offer(rng.choice(ARRANGED + SCORED))
            withdraw_offers(seller_id=offer.seller_id, ids=[offer.external_id])

    def decide(self):
        rng = random.Random(2)
        for turn in range(2 * ROUNDS):
            one, other = map(self.market.offer, rng.sample(ARRANGED, 2))
            with suppress(Refused):
                if one.product_id == other.product_id:
                    asked = {"product": one.product_id, "leaving": [one.pk], "singly": True}
                    seal = Arrangement.split(**asked).seal
                    made = split_offers(**asked, curator=self.curator, seal=seal)
                else:
                    asked = {"one": one.product_id, "other": other.product_id}
                    seal = Arrangement.merge(**asked).seal
                    made = merge_products(**asked, curator=self.curator, seal=seal)
                self.done["decisions"] += 1
                if turn % 3 == 0:
                    undo_decision(decision_id=made[0].pk, curator=self.curator)
                    self.done["undos"] += 1
                choices.choose(
                    product=one.product, field="title", value=f"No. {turn}", curator=self.curator
                )

            with suppress(Refused):
                kite = self.market.offer("kite0").product_id
                join_families(one=kite, other=other.product_id, curator=self.curator)

    def run(self):
        rng = random.Random(3)
        for turn in range(ROUNDS):
            names = rng.sample(SCORED, 3)
            for pair in combinations(names, 2):
                self.market.compare(pair, 0.99)
            group_offers(version=None, progress=SILENT, offer_ids=self.market.keys(names))
            if turn % 2 == 0 and (run := Run.objects.order_by("pk").last()):
                with suppress(Refused):
                    revert_run(run_id=run.pk, admin=self.admin)
                    self.done["reverted runs"] += 1
            change = sellers.reinstate if turn % 2 else sellers.suspend
            change(seller=self.market.offer("d").seller, reason="Fakes")


@pytest.mark.concurrency
def test_copy_from_one_snapshot_and_the_feed_ends_as_the_export(
    market, curator, admin, tmp_path, monkeypatch
):
    monkeypatch.setattr(backlog, "BATCH_SIZE", 7)
    day, mirror, over, heard = BusyDay(market, curator, admin), Mirror(limit=3), Event(), []
    publish_waiting()

    def publish():
        while not over.wait(0.1):
            publish_waiting()

    def read():
        mirror.take_snapshot()
        while not over.wait(0.1):
            heard.extend(mirror.follow())

    others = [in_thread(work) for work in (publish, publish, read)]
    try:
        at_once(day.upload, day.decide, day.run)
    finally:
        over.set()
        for other in others:
            other.result(PATIENCE)
    heard += mirror.catch_up()

    write_table(tmp_path / "catalog.jsonl", *exports.record_table(feed.latest_cursor()))
    exported = map(json.loads, (tmp_path / "catalog.jsonl").read_text().splitlines())
    assert mirror.products == {record["id"]: record for record in exported}
    assert mirror.product_ids() == dict(shown().values_list("external_id", "product__public_id"))
    assert day.done.keys() == {"reverted uploads", "decisions", "undos", "reverted runs"}
    kinds = {"product.redirected", "offers.changed", "details.changed", "family.changed"}
    assert kinds <= {change["type"] for change in heard}
    kites = [mirror.product_of(f"kite{number}") for number in range(3)]
    assert len({kite["family"]["id"] for kite in kites}) == 1
    assert all(kite["family"]["axes"]["colour"] == kite["attributes"]["colour"] for kite in kites)
    assert all(kite["brand"] == "Orla" and kite["description"] for kite in kites)


@on_postgresql
def test_transaction_that_commits_after_a_later_one_is_not_lost(market, mirror, curator):
    written, may_commit = Event(), Event()

    def slowly():
        with transaction.atomic():
            choices.choose(
                product=market.offer("a").product, field="title", value="Early", curator=curator
            )
            written.set()
            may_commit.wait(PATIENCE)

    slow = in_thread(slowly)
    written.wait(PATIENCE)
    choices.choose(product=market.offer("b").product, field="title", value="Late", curator=curator)
    first = mirror.catch_up()
    may_commit.set()
    slow.result(PATIENCE)

    assert [each["record"]["title"] for each in first + mirror.catch_up()] == ["Late", "Early"]


@on_postgresql
def test_merge_goes_through_while_the_publisher_reads_and_is_not_seen_by_halves(
    market, mirror, monkeypatch
):
    market.add("b", price="3", product_type="Books > Fiction")
    market.scores(ab=0.99)
    read_working = clusters._read_working

    def merge_first(entries, live):
        monkeypatch.setattr(clusters, "_read_working", read_working)
        in_thread(market.regroup).result(PATIENCE)
        read_working(entries, live)

    monkeypatch.setattr(clusters, "_read_working", merge_first)
    mirror.limit = 1

    publish_waiting()

    assert [each["type"] for each in mirror.catch_up()] == [
        *("offers.changed", "best_offer.changed"),
        *("product.redirected", "product.merged", "best_offer.changed"),
    ]
