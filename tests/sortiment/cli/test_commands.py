import csv
import json
from pathlib import Path

import pytest
from django.contrib.auth import authenticate

from access.keys import find_key
from catalog.models import Offer, Seller
from catalog.policies.services import load_policies
from engines.versions.selectors import active_version, is_pinned
from engines.versions.services import activate, save_version
from jobs.models import Delivery

OFFERS = "id,title,price,product_type\n1,Blue kettle,19.90,Home > Kitchen\n2,Red kettle,21,Home\n"


def write(name, text):
    Path(name).write_text(text)
    return name


def read(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@pytest.fixture
def _offers(cli):
    cli("ingest", "offers", write("offers.csv", OFFERS), "--seller", "acme")


@pytest.mark.usefixtures("_offers")
def test_ingested_offers_come_back_in_both_formats(cli):
    done = cli("export", "offers", "-o", "out.csv")
    cli("export", "products", "-o", "out.jsonl")

    assert [row["title"] for row in read("out.csv")] == ["Blue kettle", "Red kettle"]
    products = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert len({row["product"] for row in products}) == 2
    assert done.stdout == ""
    assert not Delivery.objects.exists()


def test_refused_rows_end_in_status_3_and_are_reported(cli):
    file = write("offers.csv", OFFERS + "3,,5,Home\n")

    done = cli("ingest", "offers", file, "--seller", "acme", "--report", "report.json", status=3)

    report = json.loads(Path("report.json").read_text())
    assert report["created"] == Offer.objects.count() == 2
    assert [(entry["row"], entry["id"]) for entry in report["rejected"]] == [(4, "3")]
    assert "row 4 (3)" in done.stderr


def test_refused_row_cannot_steer_the_terminal(cli):
    file = write("offers.csv", OFFERS + "a\x1b]0;title\x07,,5,Home\n")

    done = cli("ingest", "offers", file, "--seller", "acme", status=3)

    assert "row 4" in done.stderr
    assert "\x1b" not in done.stderr


def test_dry_run_stores_nothing(cli):
    done = cli("ingest", "offers", write("offers.csv", OFFERS), "--seller", "acme", "--dry-run")

    assert "2 created" in done.stderr
    assert not Offer.objects.exists()


@pytest.mark.parametrize("report", ["missing/report.json", ".", "offers.csv"])
def test_unwritable_report_is_refused_before_anything_is_stored(cli, report):
    file = write("offers.csv", OFFERS)

    done = cli("ingest", "offers", file, "--seller", "acme", "--report", report, status=1)

    assert "Cannot write" in done.stderr
    assert not Offer.objects.exists()
    assert Path(file).read_text() == OFFERS


@pytest.mark.usefixtures("_offers")
def test_imported_product_ids_are_exported_verbatim(cli):
    cli("ingest", "groups", write("groups.csv", "seller,id,product\nacme,1,007\nacme,2,007\n"))
    cli("export", "products", "-o", "out.csv")

    assert [row["product"] for row in read("out.csv")] == ["007", "007"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("ingest offers missing.csv --seller acme", 1, "missing.csv"),
        ("ingest groups .", 1, "Error:"),
        ("export offers -o missing/out.csv", 1, "no folder"),
        ("policy set merge_at=2", 1, "merge_at"),
        ("policy set colour=red", 1, "colour"),
        ("policy set merge_at=0.9 --category Nowhere", 1, "Nowhere"),
        ("user reset nobody", 1, "nobody"),
        ("user add a,b", 1, "valid username"),
        ("model rollback", 1, "No model"),
        ("policy set merge_at", 2, "NAME=VALUE"),
        ("policy set merge_at=0.8 merge_at=0.9", 2, "two values"),
        ("export offers", 2, "--output"),
        ("export queue --limit -1 -o out.csv", 2, "--limit"),
        ("serve --port 99999", 2, "--port"),
        ("run everything", 2, "match"),
        ("frobnicate", 2, "No such command"),
    ],
)
def test_mistake_is_named_and_has_its_status(cli, arguments, status, cause):
    done = cli(*arguments.split(), status=status)

    assert cause in done.stderr
    assert "Unexpected" not in done.stderr
    assert done.stdout == ""


def test_bug_gives_one_line_and_keeps_its_traceback_in_the_home(cli, monkeypatch, settings):
    monkeypatch.setattr("catalog.exports.offer_table", lambda: 1 / 0)

    done = cli("export", "offers", "-o", "out.csv", status=1)

    assert len(done.stderr.splitlines()) == 1
    assert "ZeroDivisionError" in (settings.HOME / "last-error.txt").read_text()


@pytest.mark.usefixtures("_offers")
def test_policy_is_set_shown_and_cleared_for_a_category(cli):
    kitchen = Offer.objects.get(external_id="1").category_id

    cli("policy", "set", "merge_at=0.9", "price_veto=true", "--category", "Home")
    shown = [line.split() for line in cli("policy", "show").stdout.splitlines()]
    assert ["merge_at", "0.9", "Home"] in shown
    assert load_policies().value("merge_at", kitchen) == 0.9

    cli("policy", "clear", "merge_at", "--category", "Home")
    assert load_policies().value("merge_at", kitchen) == "auto"


def test_key_is_printed_alone_and_can_replace_earlier_ones(cli):
    (first,) = cli("key", "acme").stdout.splitlines()
    assert find_key(first).seller_id == Seller.objects.get(name="acme").pk

    (second,) = cli("key", "acme", "--replace").stdout.splitlines()

    assert (find_key(first), bool(find_key(second))) == (None, True)


@pytest.mark.usefixtures("_offers")
def test_seller_can_be_marked_as_the_shop_itself(cli):
    cli("seller", "own", "acme")
    assert cli("seller", "list").stdout.split()[-3:] == ["acme", "own", "2"]

    cli("seller", "partner", "acme")
    assert not Seller.objects.get().is_own


def test_printed_password_signs_in_until_it_is_reset(cli, rf):
    def signed_in(password):
        return authenticate(rf.post("/"), username="lead", password=password)

    first = cli("user", "add", "lead", "--role", "admin").stdout.strip()
    assert signed_in(first).is_admin

    cli("user", "add", "deputy", "--role", "admin")
    cli("user", "disable", "lead")
    assert "disabled" in cli("user", "list").stdout
    second = cli("user", "reset", "lead").stdout.strip()

    assert not signed_in(first)
    assert signed_in(second)


def test_sellers_user_is_added_with_its_seller_or_not_at_all(cli):
    cli("user", "add", "pat", "--seller", "acme")
    cli("user", "add", "pat", "--seller", "other", status=1)
    cli("user", "add", "sam", "--role", "seller", status=2)
    cli("user", "add", "sam", "--role", "admin", "--seller", "acme", status=2)

    assert cli("user", "list").stdout.split()[5:] == ["pat", "seller", "active", "acme"]
    assert Seller.objects.get().name == "acme"


def test_model_is_rolled_back_and_resumed(cli):
    for data in "ab":
        activate(save_version(kind="trees", file_format="test", files={}, fingerprint=data))

    cli("model", "rollback", "trees")
    assert active_version("trees").number == 1
    assert "pinned" in cli("model", "list").stdout

    cli("model", "resume", "trees")
    assert not is_pinned("trees")
