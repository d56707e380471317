import shutil
import socket
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.support.installation import Installation

SEND_TWO_CONSUME_ONE_AND_TIDY = """
from jobs.broker import app, forget_consumed_messages
app.send_task("jobs.sweep")
app.send_task("jobs.sweep")
app.connection().default_channel.basic_get("jobs", no_ack=True)
forget_consumed_messages()
"""


@pytest.fixture
def embedded(tmp_path):
    return Installation(tmp_path / "embedded")


@pytest.fixture
def in_use(embedded, migrated):
    shutil.copytree(migrated(embedded=True).home, embedded.home)


def test_help_creates_no_home(embedded):
    assert "ingest" in embedded.cli("--help").stdout
    assert not embedded.home.exists()


@pytest.mark.concurrency
def test_first_commands_may_start_at_the_same_moment(fresh_installation):
    commands = [fresh_installation.start("key", f"seller-{number}") for number in range(3)]

    assert [command.communicate()[1] for command in commands] == ["", "", ""]
    assert fresh_installation.cli("seller", "list").stdout.count("partner") == 3


def test_new_home_is_private_and_keeps_its_secret_key(embedded):
    embedded.cli("policy", "show")
    secret = (embedded.home / "secret-key").read_text()
    embedded.cli("policy", "show")

    assert (embedded.home / "secret-key").read_text() == secret
    assert len(secret) >= 50
    for name in [".", "secret-key", "sortiment.sqlite3"]:
        assert stat.S_IMODE((embedded.home / name).stat().st_mode) & 0o077 == 0


def test_everyday_command_loads_no_machine_learning(embedded, tmp_path):
    offers = tmp_path / "offers.csv"
    offers.write_text("seller,id,title\nacme,1,Blue kettle\n")
    embedded.env["PYTHONPROFILEIMPORTTIME"] = "1"

    log = embedded.cli("ingest", "offers", offers).stderr

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "django" in imported
    assert not imported & {"fasttext", "keras", "openpyxl", "sklearn", "tensorflow"}


def test_home_that_cannot_be_a_folder_is_named(embedded):
    embedded.home.write_text("a file")

    assert f"Cannot use {embedded.home}" in embedded.cli("policy", "show", status=1).stderr


def test_damaged_database_is_named_and_left_alone(embedded):
    embedded.home.mkdir()
    database = embedded.home / "sortiment.sqlite3"
    database.write_text("not a database " * 100)

    assert "Cannot use the database" in embedded.cli("policy", "show", status=1).stderr
    assert database.read_text() == "not a database " * 100


@pytest.mark.usefixtures("in_use")
@pytest.mark.parametrize(
    ("variable", "url", "command", "message"),
    [
        ("DATABASE_URL", "postgres://me:hush@127.0.0.1:{}/shop", "run", "Cannot use the database"),
        ("DATABASE_URL", "me:hush@127.0.0.1:{}", "run", "DATABASE_URL must look like"),
        ("REDIS_URL", "redis://:hush@127.0.0.1:{}/0", "worker", "Cannot use the queue"),
    ],
)
def test_unusable_server_is_named_without_its_password(embedded, variable, url, command, message):
    with socket.socket() as closed:  # bound but not listening, so nothing else can answer
        closed.bind(("127.0.0.1", 0))
        embedded.env[variable] = url.format(closed.getsockname()[1])

        done = embedded.cli(command, status=1)

    assert message in done.stderr
    assert "hush" not in done.stderr


@pytest.mark.parametrize("name", ["API_RATE", "LOG_LEVEL", "PUBLIC_URL", "TIME_ZONE"])
def test_mistyped_setting_is_named(embedded, name):
    embedded.env[f"SORTIMENT_{name}"] = "whatever"

    assert f"SORTIMENT_{name} must look like" in embedded.cli("policy", "show", status=1).stderr


@pytest.mark.usefixtures("in_use")
def test_interrupted_ingest_stores_nothing(embedded, tmp_path):
    offers = tmp_path / "offers.csv"
    offers.write_text("id,title\n" + "".join(f"{n},Kettle {n}\n" for n in range(100_000)))
    ingest = embedded.start("ingest", "offers", offers, "--seller", "acme")
    assert any(line.startswith("Storing") for line in ingest.stderr)

    ingest.terminate()

    assert (ingest.communicate()[1].strip(), ingest.returncode) == ("Aborted!", 1)
    assert "acme" not in embedded.cli("seller", "list").stdout


def test_queue_lies_in_a_home_of_any_name_and_forgets_what_is_consumed(embedded):
    home = embedded.folder / "café 100%25?"
    embedded.env["SORTIMENT_HOME"] = str(home)

    embedded.cli("shell", "-c", SEND_TWO_CONSUME_ONE_AND_TIDY)

    with closing(sqlite3.connect(home / "queue.sqlite3")) as queue:
        assert queue.execute("SELECT visible FROM kombu_message").fetchall() == [(1,)]
