import csv
import json
from pathlib import Path

import pytest

from access.keys import find_key
from access.models import StorefrontKey
from engines.versions.selectors import active_version
from recall import names
from tests.support.recalling import Storefront


@pytest.fixture
def shop(db, tmp_path):
    return Storefront(tmp_path).stock()


def exported(cli, *arguments):
    done = cli("export", *arguments, "-o", "out.csv")
    with Path("out.csv").open(newline="") as file:
        return list(csv.DictReader(file)), done.stderr


def test_events_and_relations_become_recommendations(cli, shop):
    Path("events.csv").write_text(
        "user,seller,id,event,timestamp\nana,shop,tent0,view,2024-05-31\nana,shop,x,view,2024-05-31\n"
    )
    Path("relations.csv").write_text("head,relation,tail\nshelter,goes_with,tableware\n")
    Path("among.csv").write_text("seller,id\nshop,mug2\nshop,tent0\nshop,tent4\nshop,gone\n")

    cli("ingest", "events", "events.csv", "--report", "report.json", status=3)
    assert "1 created" in cli("ingest", "relations", "relations.csv").stderr
    assert "not built yet" in cli("export", "recommendations", "-o", "out.csv", status=1).stderr
    cli("run", "recall")
    rows, said = exported(cli, "recommendations", "--among", "among.csv", "--method", "network")

    assert json.loads(Path("report.json").read_text())["rejected"][0]["id"] == "x"
    assert [(row["user"], row["id"], row["rank"]) for row in rows] == [
        ("ana", "tent4", "1"),
        ("ana", "mug2", "2"),
    ]
    assert "no offer 'gone'" in said
    assert len(exported(cli, "recommendations", "--limit", 3)[0]) == 3


def test_list_without_a_known_offer_is_refused(cli):
    Path("among.csv").write_text("seller,id\nshop,gone\n")

    done = cli("export", "recommendations", "--among", "among.csv", "-o", "out.csv", status=1)

    assert "names no offer" in done.stderr
    assert not Path("out.csv").exists()


def test_tables_for_a_search_index_and_queues_are_written(cli, shop):
    for kind in names.QUEUES:
        assert exported(cli, "queue", "--kind", kind)[0] == []
    shop.campers().build()

    assert len({row["product"] for row in exported(cli, "tags")[0]}) == 24
    assert len(exported(cli, "similar", "--limit", 2)[0]) == 48
    assert exported(cli, "synonyms")[0] == []
    assert len(exported(cli, "queue", "--kind", "edges", "--limit", 2)[0]) == 2


def test_tag_vectors_are_rolled_back_and_stay_so(cli, shop):
    shop.build()
    shop.send(*(f"lamp{number}" for number in range(30)), title="Brass desk lamp")
    shop.build()
    assert active_version(names.VECTOR_MODEL).number == 2

    cli("model", "rollback", names.VECTOR_MODEL)
    cli("run", "recall")

    assert active_version(names.VECTOR_MODEL).number == 1
    assert "pinned" in cli("model", "list", names.VECTOR_MODEL).stdout
    assert shop.found("lamp", 1)[0].startswith("lamp")


def test_storefront_key_replaces_only_its_own_kind(cli):
    seller, old = (cli("key", each).stdout.strip() for each in ("acme", "--storefront"))

    new = cli("key", "--storefront", "--replace").stdout.strip()

    assert isinstance(find_key(new), StorefrontKey)
    assert find_key(old) is None
    assert find_key(seller) is not None
    cli("key", status=2)
    cli("key", "acme", "--storefront", status=2)
