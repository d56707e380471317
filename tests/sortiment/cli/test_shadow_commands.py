import csv
from pathlib import Path

from tests.support.matching import Market


def test_department_goes_from_shadow_through_its_report_to_live(cli):
    assert "Warning" not in cli("shadow", "start").stderr
    market = Market()
    market.add("abc", product_type="Books")
    market.add("x", product_type="Toys")
    market.label(("ab", 1))

    report = cli("shadow", "report", "--category", "books").stdout
    assert "would publish 2 changes to 2 products" in report
    assert "1 as sent, 1 different" in report
    cli("export", "differences", "--category", "Books", "-o", "books.csv")
    with Path("books.csv").open(newline="") as file:
        rows = [(row["after"], row["against_sent"]) for row in csv.DictReader(file)]
    assert rows == [("shop-a/a|shop-b/b", "grouped"), ("shop-c/c", "")]

    assert "Published 2 changes" in cli("shadow", "go-live", "--category", "Books").stderr
    listed = [line.split(None, 1) for line in cli("shadow", "list").stdout.splitlines()]
    assert listed[2:] == [["Books", "live"], ["Toys", "in shadow"]]
    assert "Wrote 1 row" in cli("export", "differences", "-o", "rest.csv").stderr
    assert "new prices" in cli("shadow", "start", "--category", "Books").stderr


def test_unknown_department_is_refused(cli):
    for command in (["shadow", "go-live"], ["export", "differences", "-o", "out.csv"]):
        assert "no category" in cli(*command, "--category", "Nowhere", status=1).stderr
