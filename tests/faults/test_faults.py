"""One installation meets one fault after another. It is trained once, so the tests run in order.

Every message to its workers is sent twice.
"""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from sortiment.demo.sample import marketplace
from tests.faults.cluster import Cluster
from tests.faults.servers import Postgres, Redis, postgres_programs
from tests.support.installation import Installation
from tests.support.matching import csv_file

pytestmark = pytest.mark.skipif(
    not (postgres_programs() and shutil.which("redis-server")),
    reason="Needs the programs of PostgreSQL and Redis.",
)

COLUMNS = ("seller", "title", "brand", "gtin", "price", "product_type")
OFFERS = [
    {"id": f"o{number}", **{name: row.get(name, "") for name in COLUMNS}}
    for number, row in enumerate(marketplace(size=240).offers)
]
# Spread over the sellers, so that most of what arrives later has a product to join.
LATER = OFFERS[::5]
FIRST = [row for row in OFFERS if row not in LATER]
BACKFILL, SMALL, SHARED, KILLED, NO_REDIS, NO_POSTGRES, FULL_DISK, BESIDE_POISON = (
    LATER[:12],
    *(LATER[12 + start :: 7][:5] for start in range(7)),
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Trained and held, so that the models stay the same, with a copy that nothing disturbs."""
    with ExitStack() as stack:
        # Not under pytest's folder, which PostgreSQL's user may not enter.
        postgres = Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(postgres.stop)
        redis = Redis(tmp_path_factory.mktemp("redis"))
        stack.callback(redis.stop)
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), postgres, redis)
        stack.callback(cluster.close)
        cluster.open()
        cluster.upload(FIRST)
        cluster.settle(FIRST)
        cluster.query(
            "INSERT INTO modelstore_hold (kind, created_at) VALUES ('match-decision', now())"
        )
        postgres.query("CREATE DATABASE calm")
        programs = postgres_programs()
        dump = subprocess.check_output([programs / "pg_dump", postgres.url("disturbed")])
        subprocess.run([programs / "psql", "-q", postgres.url("calm")], input=dump, check=True)
        yield cluster


def failures(cluster):
    return cluster.query("SELECT kind, error FROM jobs_job WHERE status = 'failed' ORDER BY id")


def test_small_upload_is_matched_while_a_long_run_is_under_way(cluster):
    with cluster.stopped_at("storing", BACKFILL):
        cluster.upload(SMALL)
        cluster.wait(lambda: {row["id"] for row in SMALL} <= cluster.matched())

        assert not {row["id"] for row in BACKFILL} & cluster.matched()
        assert len(cluster.query("SELECT 1 FROM jobs_worker")) == 2
    cluster.settle(BACKFILL + SMALL)
    assert not failures(cluster)


def test_run_makes_up_for_a_helper_that_is_killed_in_the_middle_of_a_part(cluster):
    with cluster.stopped_at("helping", SHARED) as process:
        os.kill(process, signal.SIGKILL)
    cluster.settle(SHARED)

    assert not cluster.query("SELECT 1 FROM jobs_job WHERE attempts > 1")
    assert not cluster.query("SELECT 1 FROM jobs_part")


def test_the_other_worker_finishes_what_a_killed_one_began(cluster):
    with cluster.stopped_at("storing", KILLED) as process:
        os.killpg(os.getpgid(process), signal.SIGKILL)
    cluster.settle(KILLED)

    assert cluster.query("SELECT 1 FROM jobs_job WHERE kind = 'match' AND attempts = 2")
    assert not failures(cluster)


def test_upload_is_accepted_without_redis_and_done_once_it_is_back_empty(cluster):
    cluster.redis.stop()
    try:
        cluster.upload(NO_REDIS)
    finally:
        cluster.redis.start()
    with cluster.stopped_at("storing"):
        cluster.redis.client.flushall()

    cluster.settle(NO_REDIS)
    assert not failures(cluster)


def test_upload_and_run_outlast_more_restarts_of_postgresql_than_they_have_attempts(cluster):
    def restart():
        cluster.postgres.stop()
        cluster.postgres.start()

    for rows in (NO_POSTGRES, None, None):
        with cluster.stopped_at("importing", rows):
            restart()
    with cluster.stopped_at("storing"):
        restart()

    cluster.settle(NO_POSTGRES)
    assert cluster.query("SELECT DISTINCT status FROM partners_upload") == [("done",)]
    assert not failures(cluster)


def test_full_disk_turns_new_uploads_away_and_only_delays_accepted_ones(cluster):
    with ExitStack() as stack:
        with cluster.stopped_at("importing", FULL_DISK):
            hits = stack.enter_context(cluster.switched("full-disk"))
            assert "Retry-After" in cluster.upload(FULL_DISK, status=503).headers
        cluster.wait(lambda: len(hits.read_text()) > 5)

    cluster.settle(FULL_DISK)
    assert cluster.query("SELECT DISTINCT status FROM partners_upload") == [("done",)]
    assert not failures(cluster)


def test_offers_that_crash_the_run_are_set_aside_and_the_rest_go_on(cluster):
    poisoned = [
        OFFERS[0] | {"id": name, "title": f"A {name} POISON", "gtin": ""}
        for name in ("deadly", "mild")
    ]
    (cluster.switches / "poison").touch()
    cluster.upload([*poisoned, *BESIDE_POISON])
    cluster.settle(BESIDE_POISON)

    assert cluster.query(
        "SELECT external_id, error FROM triage_setaside JOIN catalog_offer o ON o.id = offer_id"
        " ORDER BY 1"
    ) == [
        ("deadly", "The process died of signal 9."),
        ("mild", "ValueError: This title is poison."),
    ]


def test_products_equal_those_of_an_undisturbed_run(cluster, tmp_path):
    arrived = {name for (name,) in cluster.query("SELECT external_id FROM catalog_offer")}
    calm = Installation(cluster.site.folder, database_url=cluster.postgres.url("calm"))
    # A merge stands once it is made, so the offers must arrive in the same order.
    for batch in SMALL, BACKFILL, SHARED, KILLED, NO_REDIS, NO_POSTGRES, FULL_DISK, BESIDE_POISON:
        if rows := [list(row.values()) for row in batch if row["id"] in arrived]:
            (tmp_path / "later.csv").write_bytes(csv_file(list(LATER[0]), rows).getvalue())
            calm.cli("ingest", "offers", tmp_path / "later.csv")
            calm.cli("run", "match")

    products = [ids for ids in cluster.products() if ids not in (["deadly"], ["mild"])]
    assert products == cluster.products("calm")
    later = {row["id"] for row in LATER}
    assert sum(len(ids) > 1 for ids in products if later & set(ids)) >= 5


def test_corrupt_model_is_replaced_by_itself_and_the_history_says_so(cluster):
    [path] = cluster.site.home.glob("files/models/match-decision/*/known.npz")
    path.write_bytes(b"rot")
    # The next training reads that file, even in a process that has the model in memory.
    cluster.query("DELETE FROM modelstore_hold")
    first, second = next(ids for ids in cluster.products() if len(ids) > 1)[:2]
    sellers = {row["id"]: row["seller"] for row in OFFERS}
    answer = [sellers[first], first, sellers[second], second, 0]
    labels = csv_file(["left_seller", "left_id", "right_seller", "right_id", "match"], [answer])
    (cluster.site.folder / "labels.csv").write_bytes(labels.getvalue())
    cluster.site.cli("ingest", "labels", cluster.site.folder / "labels.csv")

    standing = (
        "SELECT status FROM modelstore_modelversion WHERE kind = 'match-decision' ORDER BY id"
    )
    cluster.wait(lambda: cluster.query(standing) == [("damaged",), ("active",)])
    cluster.settle(FIRST)
    assert "known.npz of match-decision version 1 is damaged" in failures(cluster)[-1][1]
    assert not any({first, second} <= set(ids) for ids in cluster.products())
