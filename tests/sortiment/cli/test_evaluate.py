import csv
import json
from pathlib import Path

import pytest

from catalog.policies.services import load_policies
from tests.support.matching import Market


@pytest.fixture
def market(cli):
    """Truly abce and d. Merged: ab, and cd with x, which the truth does not list."""
    market = Market()
    market.add("abcdx", product_type="Home")
    market.upload({"seller": "shop-a", "id": "e", "title": "Offer e"})
    market.set(merge_at=0.9, audit_share=0)
    market.set(category="Home", merge_at=0.9)
    market.scores(ab=0.99, cd=0.95, cx=0.95, dx=0.95)
    market.regroup()
    Path("truth.csv").write_text(
        "seller,id,product\nshop-a,a,1\nshop-b,b,1\nshop-c,c,1\nshop-a,e,1\nshop-d,d,2\n"
    )
    return market


def results(cli, *options):
    found = json.loads(cli("evaluate", "truth.csv", "--json", *options).stdout)["results"]
    return [(each["right"], each["wrong"], each["missed"], each["largest"]) for each in found]


def test_products_are_measured_as_they_stand_and_would_be_and_nothing_changes(cli, market):
    before = market.product_ids(), market.queue(), load_policies().fingerprint

    found = results(cli, "--merge-at", "0.97", "--merge-at", "1")

    assert found == [(1, 1, 4, 2), (1, 0, 4, 2), (0, 0, 5, 1)]
    assert (market.product_ids(), market.queue(), load_policies().fingerprint) == before
    assert "0.5000     0.2000  0.2857" in cli("evaluate", "truth.csv").stdout


def test_a_sellers_own_pairs_and_known_pairs_count_as_asked(cli, market):
    market.label(("ab", 1))

    assert results(cli, "--same-seller") == [(1, 1, 5, 2)]
    assert results(cli, "--leave-out-known") == [(0, 1, 4, 2)]


def test_the_mistakes_can_be_fed_back_as_labels(cli, market):
    cli("evaluate", "truth.csv", "--mistakes", "out.csv")

    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["mistake"] for row in rows] == ["wrong", *["missed"] * 4]
    cli("ingest", "labels", "out.csv")
    assert market.together(*"abce")
    assert not market.together(*"cd")


def test_an_unknown_offer_is_left_out_by_name(cli, market):
    Path("truth.csv").write_text("seller,id,product\nshop-a,a,1\nshop-a,zz,1\n")

    assert "Left out: row 3 (zz)" in cli("evaluate", "truth.csv").stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,title\n1,Pan\n", (), "A file of pairs needs"),
        ("seller,id,product\n", (), "no rows"),
        ("seller,id,product\nnobody,1,1\n", (), "No row of the file can be used"),
        ("seller,id,product\nshop-a,a,1\n", ("--merge-at", "2"), "merge_at must be"),
        ("left_seller,left_id,right_seller,right_id,match\nshop-a,a,shop-b,b,1\n", (), "No model"),
    ],
)
def test_what_cannot_be_measured_is_refused(cli, market, text, options, message):
    Path("truth.csv").write_text(text)

    assert message in cli("evaluate", "truth.csv", *options, status=1).stderr
