import json
import os
from pathlib import Path

import pytest

from catalog.policies.services import load_policies
from sortiment.config.home import home_path


@pytest.fixture(autouse=True)
def _offers(cli):
    Path("offers.csv").write_text("seller,id,title,color,product_type\na,1,Chaleira,azul,Home\n")
    cli("ingest", "offers", "offers.csv")


@pytest.mark.parametrize(
    "command",
    [
        ("export", "offers", "-o"),
        ("score", "offers.csv", "-o"),
        ("ingest", "offers", "offers.csv", "--report"),
        ("evaluate", "offers.csv", "--mistakes"),
    ],
)
def test_no_output_may_land_in_the_home(cli, command):
    kept = home_path() / "kept"
    kept.write_text("precious")
    Path("link").symlink_to(kept)

    for path in (kept, "link", home_path() / "sortiment.sqlite3-wal"):
        assert "keeps its own files" in cli(*command, path, status=1).stderr
    assert kept.read_text() == "precious"


def test_a_dash_is_standard_output(cli):
    assert "a,1,Chaleira" in cli("export", "offers", "-o", "-").stdout
    assert json.loads(cli("ingest", "offers", "offers.csv", "--report", "-").stdout)["unchanged"]
    assert not Path("-").exists()


def test_an_open_log_is_added_to(cli):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        cli("export", "offers", "-o", f"/dev/fd/{log.fileno()}")
        log.write("later\n")

    assert [line[:7] for line in Path("log").read_text().splitlines()] == [
        *("earlier", "seller,", "a,1,Cha", "later")
    ]


def test_a_named_pipe_is_written_to(cli):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        cli("export", "offers", "-o", "pipe")

        assert "Chaleira" in pipe.read()


def test_a_key_for_a_name_in_another_case_says_that_the_seller_is_new(cli):
    assert cli("key", "a").stderr == ""

    done = cli("key", "A")

    assert "separate seller from 'a'" in done.stderr
    assert len(done.stdout.split()) == 1


@pytest.mark.parametrize("policy", ["must_agree", "append_to_title"])
def test_an_attribute_that_no_offer_has_is_set_with_a_warning(cli, policy):
    assert "Warning" not in cli("policy", "set", f"{policy}=Color,title").stderr

    assert "Did you mean 'color'?" in cli("policy", "set", f"{policy}=colr").stderr
    assert load_policies().value(policy) == ("colr",)


def test_thresholds_that_leave_nothing_to_ask_are_set_with_a_warning(cli):
    assert "Warning" not in cli("policy", "set", "review_at=0.7").stderr
    assert "hardly be asked" in cli("policy", "set", "merge_at=0.6").stderr
    assert "Warning" not in cli("policy", "set", "review_at=0.1").stderr


def test_audit_share_is_refused_for_a_category(cli):
    done = cli("policy", "set", "audit_share=0.5", "--category", "Home", status=1)

    assert "for the whole catalog" in done.stderr


def test_an_engine_that_does_not_exist_is_named_plainly(cli):
    assert "no engine named 'telepathy'" in cli("run", "telepathy", status=2).stderr
