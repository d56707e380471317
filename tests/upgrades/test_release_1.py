"""Opening what release 1 wrote. `release_1/story.py` tells how it came about."""

import csv
import io
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2
import pytest
import requests

from tests.support.installation import Installation, own_redis_url, scratch_database

pytestmark = pytest.mark.journey

ARCHIVE = Path(__file__).parent / "release_1" / "written.tar.xz"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Upgraded(Installation):
    """Its folder holds what the release wrote on this kind of database."""

    def __init__(self, folder, database_url):
        with tarfile.open(ARCHIVE) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from 3.11.4
            archive.extractall(folder)
        folder /= "postgresql" if database_url else "sqlite"
        super().__init__(folder, database_url=database_url, redis_url=own_redis_url())
        self.env["SORTIMENT_PHOTO_BACKBONE"] = "backbone"
        self.facts = json.loads((folder / "facts.json").read_text())

    def sql(self, statement):
        url = self.env["DATABASE_URL"]
        connection = (
            psycopg2.connect(url) if url else sqlite3.connect(self.home / "sortiment.sqlite3")
        )
        with closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return [list(row) for row in cursor] if cursor.description else None

    def export(self, *what):
        return rows_of(self.cli("export", *what, "-o", "-").stdout)

    def exported_by_the_release(self, what):
        return rows_of((self.folder / f"{what}.csv").read_text())

    def storefront(self, path):
        headers = {"Authorization": f"Bearer {self.facts['key']}"}
        return requests.get(f"{self.url}/api/v1/{path}", headers=headers)

    def sign_in(self):
        self.admin = requests.Session()
        self.admin.get(f"{self.url}/sign-in")
        self.post("/sign-in", username="admin", password="correct horse battery")

    def post(self, path, **form):
        form["csrfmiddlewaretoken"] = self.admin.cookies["csrftoken"]
        return self.admin.post(self.url + path, form)

    def undo(self, decision):
        assert "Undone: " in self.post(f"/decisions/{decision}/undo").text

    def products(self, thing):
        """The products of "pan-0", "pan-1" and "pan-2", such as ["01", "2"]."""
        groups = {}
        for name, product in self.sql(
            f"SELECT external_id, product_id FROM catalog_offer WHERE external_id LIKE '{thing}-_'"
            " ORDER BY 1"
        ):
            groups[product] = groups.get(product, "") + name[-1]
        return list(groups.values())

    def in_force(self, thing):
        """The key, curator and verdict of each match decision about these offers."""
        return self.sql(
            "SELECT d.id, username, verdict FROM reviews_decision d"
            " JOIN access_user u ON u.id = curator_id JOIN reviews_reviewitem i ON i.id = item_id"
            " JOIN catalog_offer o ON o.id = first_offer_id"
            f" WHERE kind = 'match' AND external_id LIKE '{thing}-_' AND verdict <> 'undone'"
            " AND NOT EXISTS (SELECT 1 FROM reviews_decision WHERE supersedes_id = d.id) ORDER BY 1"
        )

    def item_status(self, decision):
        return self.sql(
            "SELECT status FROM reviews_reviewitem WHERE id ="
            f" (SELECT item_id FROM reviews_decision WHERE id = {decision})"
        )[0][0]


@contextmanager
def opening(what, folder):
    with scratch_database() as database_url:
        site = Upgraded(folder, database_url)
        if what == "backup":
            shutil.rmtree(site.home)
            site.cli("restore", "backup.tar")
        elif database_url:
            site.sql((site.folder / "database.sql").read_text())
        try:
            yield site
        finally:
            site.stop()


# The S3 tests restore an older backup into SQLite.
@pytest.fixture(scope="module", params=["home", pytest.param("backup", marks=pytest.mark.once)])
def site(request, tmp_path_factory):
    """Served without a worker. Tests may undo decisions, so `first` is how it was before any."""
    with opening(request.param, tmp_path_factory.mktemp("upgrade")) as site:
        site.serve("web")
        site.sign_in()
        site.first = {name: site.sql(old["query"]) for name, old in site.facts["tables"].items()}
        site.first |= {what: site.export(what) for what in ("offers", "products")}
        site.first |= {path: site.storefront(path).json() for path in site.facts["feed"]}
        site.first["doctor"] = site.start("doctor").communicate()[0]
        yield site


def extends(new, old):
    """Whether all of `old` is in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(key in new and extends(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(extends, new, old))
    return new == old


@pytest.mark.parametrize("what", ["offers", "products"])
def test_every_offer_is_there_under_its_product_id(site, what):
    before = site.exported_by_the_release(what)

    assert len(before) == 137
    assert extends(site.first[what], before)


def test_every_id_decision_move_appeal_run_and_frozen_offer_is_there(site):
    for name, before in site.facts["tables"].items():
        assert before["rows"], name
        assert site.first[name] == before["rows"], name
    queues = {kind for _, kind, *_ in site.first["decisions"]}
    assert queues == {"match", "anomalies", "edges", "tags", "similar", "appeals"}


def test_an_answer_takes_on_only_the_rewording_that_a_run_has_seen(site):
    judged = str(site.sql("SELECT identity FROM matcher_judgement"))

    assert "Box grater with four sides" in judged
    assert "Vegetable peeler, steel" in judged


def test_old_moves_name_the_decision_or_the_import_that_made_them(site):
    def moves(thing, columns):
        return site.sql(
            f"SELECT {columns} FROM catalog_move m JOIN catalog_offer o ON o.id = m.offer_id"
            " LEFT JOIN reviews_decision d ON d.id = first_decision AND d.id = last_decision"
            " LEFT JOIN catalog_import i ON i.id = reverted_import_id"
            f" WHERE external_id LIKE '{thing}-_' ORDER BY m.id"
        )

    assert moves("spoon", "verdict") == [["same"], ["different"], ["undone"]]
    assert moves("ladle", "i.kind")[-1] == ["groups"]


def test_a_storefront_goes_on_from_any_cursor_that_it_was_given(site):
    assert [len(page.get("changes", ())) > 0 for page in site.facts["feed"].values()] == [
        0,
        1,
        1,
        0,
    ]
    for path, before in site.facts["feed"].items():
        assert extends(site.first[path], before), path


def test_the_photos_are_served(site):
    for _, photo in site.facts["tables"]["photos"]["rows"]:
        assert site.storefront(f"photos/{photo}/large.jpg").content.startswith(b"\xff\xd8")


def test_the_doctor_finds_the_files_and_the_catalog_sound(site):
    for finding in ("Checked the files of", "Found all of 10 files", "and the feed hold"):
        assert finding in site.first["doctor"]


@pytest.mark.parametrize(
    ("decision", "thing", "before", "after", "answers"),
    [
        ("kettles", "kettle", ["01"], ["0", "1"], []),
        ("lamps", "lamp", ["01", "2"], ["0", "1", "2"], []),
        ("pans replaced", "pan", ["01", "2"], ["012"], [["ana", "same"]] * 2),
        ("jars split", "jar", ["01", "2"], ["012"], [["ana", "same"]] * 2),
        ("knife's appeal", "knife", ["01", "2"], ["012"], [["ana", "same"]] * 2),
    ],
)
def test_an_old_decision_is_undone_and_what_it_displaced_returns(
    site, decision, thing, before, after, answers
):
    assert site.products(thing) == before

    site.undo(site.facts["decisions"][decision])

    assert site.products(thing) == after
    assert [answer for _, *answer in site.in_force(thing)] == answers


def test_what_returns_can_be_undone_in_turn(site):
    site.undo(site.facts["decisions"]["mugs split"])
    [(merge, *answer)] = site.in_force("mug")
    assert (site.products("mug"), answer) == (["01"], ["bia", "same"])

    site.undo(merge)

    [(_, *answer)] = site.in_force("mug")
    assert (site.products("mug"), answer) == (["0", "1"], ["ana", "different"])


def test_a_question_that_a_merge_closed_returns_when_that_is_undone(site):
    merge = site.facts["decisions"]["bowls merged"]

    site.undo(merge)

    assert (site.products("bowl"), site.item_status(merge)) == (["0", "1"], "open")


@pytest.mark.parametrize("queue", ["anomalies", "edges", "tags", "similar"])
def test_an_old_answer_in_another_queue_is_undone(site, queue):
    decision = site.facts["decisions"][queue]
    assert site.item_status(decision) == "decided"

    site.undo(decision)

    assert site.item_status(decision) == "open"


def test_undoing_an_old_appeal_moves_its_offer_back(site):
    category = (
        "SELECT path FROM catalog_category c JOIN catalog_offer o ON category_id = c.id"
        " WHERE o.external_id = 'tray-0'"
    )
    assert site.sql(category) == [["Kitchen"]]

    site.undo(site.facts["decisions"]["tray's appeal"])

    assert site.sql(category) == [["Kitchen > Tools"]]


@pytest.mark.once
def test_a_worker_does_what_waited_retrains_the_pinned_model_and_splits_no_product(tmp_path):
    with opening("home", tmp_path) as site:
        assert "earlier release" in site.cli("model", "rollback", status=1).stderr
        assert {"offer-files", "match"} <= {kind for _, kind in site.facts["waiting jobs"]}
        jobs = ", ".join(str(pk) for pk, _ in site.facts["waiting jobs"])
        undone = f"SELECT 1 FROM jobs_job WHERE id IN ({jobs}) AND status IN ('waiting', 'running')"
        sent = "SELECT 1 FROM catalog_offer WHERE external_id = 'hose'"

        site.serve()
        site.wait_until(lambda: site.sql(sent) and not site.sql(undone), timeout=300)
        site.stop()

        assert site.sql("SELECT kind, error FROM jobs_job WHERE status = 'failed'") == []
        assert site.sql(
            "SELECT file_format FROM modelstore_modelversion"
            " WHERE kind = 'match-decision' AND status = 'active'"
        ) == [["decision/2"]]
        before, after = (
            {row["id"]: row["product"] for row in rows}
            for rows in (site.exported_by_the_release("products"), site.export("products"))
        )
        assert len({(before[offer], after[offer]) for offer in before}) == len(set(before.values()))
        assert len(set(before.values())) < 0.7 * len(before)
        assert site.products("lamp") == ["01", "2"]
        asked = {row["left_id"] for row in site.export("queue", "--kind", "match")}
        assert {"lens-0", "tablet-0", "drink-0"} <= asked
        assert "earlier release" in site.cli("model", "rollback", status=1).stderr
