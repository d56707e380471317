"""One installation meets one fault after another. It is trained once, so the tests run in order.

Every job is announced twice, and all three engines meet each fault.
"""

import csv
import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from sortiment.demo.sample.market import marketplace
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

MATCH_EACH_FILE = """
from pathlib import Path
from common.progress import SILENT
from feeds.importing.offers import import_offers
from jobs.chunks import alone
from jobs.services import run_now

for file in sorted(Path({folder!r}).glob("*.csv")):
    import_offers(file)
    with alone():
        run_now(kind="match", progress=SILENT)
"""
ENGINES = ["anomalies", "match", "recall"]
QUEUES = ["cpu", "gpu", "jobs", "runs"]
IMPORTING, STORING = ["importing"], [f"storing-{engine}" for engine in ENGINES]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Trained and pinned, so that the models stay the same, with a copy that nothing disturbs."""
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
            "INSERT INTO modelstore_hold (kind, created_at) SELECT DISTINCT kind, now()"
            " FROM modelstore_modelversion"
        )
        copy_database(postgres, "calm")
        yield cluster


def copy_database(postgres, name):
    postgres.query(f"CREATE DATABASE {name}")
    programs = postgres_programs()
    dump = subprocess.check_output([programs / "pg_dump", postgres.url("disturbed")])
    subprocess.check_output([programs / "psql", "-q", postgres.url(name)], input=dump)


def assessed(cluster):
    query = "SELECT external_id FROM catalog_offer o JOIN anomalies_assessment ON offer_id = o.id"
    return {name for (name,) in cluster.query(query)}


def cells(table):
    found = [cell for row in csv.reader(table.splitlines()) for cell in row]
    return [float(cell) if re.fullmatch(r"-?[\d.]+(e-\d+)?", cell) else cell for cell in found]


def failures(cluster):
    return cluster.query("SELECT kind, error FROM jobs_job WHERE status = 'failed' ORDER BY id")


def test_small_upload_is_matched_and_checked_while_a_long_run_is_under_way(cluster):
    with cluster.stopped_at(STORING, BACKFILL):
        cluster.upload(SMALL)
        cluster.wait(lambda: {row["id"] for row in SMALL} <= cluster.matched() & assessed(cluster))

        assert not {row["id"] for row in BACKFILL} & cluster.matched()
        active = cluster.inspect("active")
    assert sorted(node.partition("@")[0] for node in active) == sorted(QUEUES * 2)
    runs = {task["name"] for node in active if node.startswith("runs@") for task in active[node]}
    assert runs >= {"anomalies.run", "matcher.run", "recall.run"}
    assert "The gpu queue has 2 workers" in cluster.site.cli("doctor", "--quick").stdout
    cluster.settle(BACKFILL + SMALL)
    assert not failures(cluster)


def test_run_makes_up_for_a_process_that_is_killed_in_the_middle_of_a_chunk(cluster):
    for package in "anomalies", "matcher", "recall":
        (cluster.switches / f"deadly-{package}").touch()
    cluster.upload(SHARED)
    cluster.settle(SHARED)

    assert not list(cluster.switches.glob("deadly-*"))
    assert not cluster.query("SELECT 1 FROM jobs_job WHERE attempts > 1")
    assert not list(cluster.site.home.glob("files/chunks/*"))


def test_another_worker_finishes_what_a_killed_one_began(cluster):
    with cluster.stopped_at(STORING, KILLED) as processes:
        for worker in (workers := set(map(os.getpgid, processes))):
            os.killpg(worker, signal.SIGKILL)
    if len(workers) == 2:
        cluster.start_worker()
    cluster.settle(KILLED)

    # A small upload's job may have been under way too.
    retried = "attempts = 2 AND strpos(kind, '-') = 0"
    again = cluster.query(f"SELECT DISTINCT kind FROM jobs_job WHERE {retried} ORDER BY 1")
    assert again == [(engine,) for engine in ENGINES]
    assert not failures(cluster)


def test_upload_is_accepted_without_redis_and_done_once_it_is_back_empty(cluster):
    cluster.redis.stop()
    try:
        cluster.upload(NO_REDIS)
    finally:
        cluster.redis.start()
    with cluster.stopped_at(STORING):
        cluster.redis.client.flushall()

    cluster.settle(NO_REDIS)
    assert not failures(cluster)


def test_upload_and_run_outlast_more_restarts_of_postgresql_than_they_have_attempts(cluster):
    def restart():
        cluster.postgres.stop()
        cluster.postgres.start()

    for rows in (NO_POSTGRES, None, None):
        with cluster.stopped_at(IMPORTING, rows):
            restart()
    with cluster.stopped_at(STORING):
        restart()

    cluster.settle(NO_POSTGRES)
    assert cluster.query("SELECT DISTINCT status FROM partners_upload") == [("done",)]
    assert not failures(cluster)


def test_full_disk_turns_new_uploads_away_and_only_delays_accepted_ones(cluster):
    with ExitStack() as stack:
        with cluster.stopped_at(IMPORTING, FULL_DISK):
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

    expected = {
        (engine, name): "ValueError: This title is poison."
        for engine in ENGINES
        for name in ("deadly", "mild")
    } | {("match", "deadly"): "The process died of signal 9."}
    found = cluster.query(
        "SELECT engine, external_id, error FROM triage_setaside"
        " JOIN catalog_offer o ON o.id = offer_id"
    )
    assert {(engine, name): error for engine, name, error in found} == expected
    assert {row["id"] for row in BESIDE_POISON} <= assessed(cluster)


def test_products_equal_those_of_an_undisturbed_run(cluster, tmp_path):
    arrived = {name for (name,) in cluster.query("SELECT external_id FROM catalog_offer")}
    calm = Installation(cluster.site.folder, database_url=cluster.postgres.url("calm"))
    # A merge stands once it is made, so the offers must arrive in the same order.
    batches = SMALL, BACKFILL, SHARED, KILLED, NO_REDIS, NO_POSTGRES, FULL_DISK, BESIDE_POISON
    for number, batch in enumerate(batches):
        if rows := [list(row.values()) for row in batch if row["id"] in arrived]:
            (tmp_path / f"{number}.csv").write_bytes(csv_file(list(LATER[0]), rows).getvalue())
    calm.cli("shell", "-c", MATCH_EACH_FILE.format(folder=str(tmp_path)))

    products = [ids for ids in cluster.products() if ids not in (["deadly"], ["mild"])]
    assert products == cluster.products("calm")
    later = {row["id"] for row in LATER}
    assert sum(len(ids) > 1 for ids in products if later & set(ids)) >= 5


def test_anomalies_and_tags_equal_those_of_an_undisturbed_run(cluster, tmp_path):
    calm = Installation(cluster.site.folder, database_url=cluster.postgres.url("anew"))
    # A copy of the files too, since a build removes the index of any other.
    calm.env["SORTIMENT_HOME"] = str(shutil.copytree(cluster.site.home, tmp_path / "home"))
    copy_database(cluster.postgres, "anew")
    forget = "TRUNCATE anomalies_assessment, recall_build, recall_termblock"
    cluster.postgres.query(forget, database="anew")

    for engine, table in ("anomalies", "anomalies"), ("recall", "tags"):
        calm.cli("run", engine)
        expected, found = (
            each.cli("export", table, "-o", "-").stdout for each in (calm, cluster.site)
        )

        # The last digit of a score depends on which offers share its chunk.
        assert cells(found) == pytest.approx(cells(expected), abs=1e-4)
        assert len(found.splitlines()) > 50


def test_corrupt_models_are_replaced_by_themselves_and_the_history_says_so(cluster):
    cluster.stop_workers()
    files = {
        "category-classifier": "classifier.npz",
        "match-decision": "known.npz",
        "tag-vectors": "vectors.npz",
    }
    for kind, name in files.items():
        [path] = cluster.site.home.glob(f"files/models/{kind}/*/{name}")
        path.write_bytes(b"rot")
    # The matcher reads its file when it next trains. The classifier's is read if it does not.
    cluster.query("DELETE FROM modelstore_hold WHERE kind != 'category-classifier'")
    first, second = next(ids for ids in cluster.products() if len(ids) > 1)[:2]
    sellers = {row["id"]: row["seller"] for row in OFFERS}
    answer = [sellers[first], first, sellers[second], second, 0]
    labels = csv_file(["left_seller", "left_id", "right_seller", "right_id", "match"], [answer])
    (cluster.site.folder / "labels.csv").write_bytes(labels.getvalue())
    cluster.site.cli("ingest", "labels", cluster.site.folder / "labels.csv")
    cluster.upload([OFFERS[1] | {"id": "one more", "gtin": ""}])
    cluster.start_worker()

    standing = "SELECT status FROM modelstore_modelversion WHERE kind = %s ORDER BY id"
    for kind, name in files.items():
        cluster.wait(lambda kind=kind: cluster.query(standing, kind) == [("damaged",), ("active",)])
        told = f"{name} of {kind} version 1 is damaged"
        assert any(told in error for _, error in failures(cluster))
    cluster.settle(FIRST)
    assert not any({first, second} <= set(ids) for ids in cluster.products())
