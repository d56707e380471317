import csv
import json
from pathlib import Path

from tests.support.matching import Market
from tests.support.mirroring import Mirror


def test_export_publishes_what_waits_and_equals_the_snapshot(cli):
    market = Market()
    market.add("ab", price="10", product_type="Books")
    market.adopt(a="OLD")
    market.adopt(a="NEW", b="NEW")

    said = cli("export", "catalog", "-o", "catalog.jsonl").stderr
    cli("export", "catalog", "-o", "catalog.csv")

    mirror = Mirror().take_snapshot()
    records = map(json.loads, Path("catalog.jsonl").read_text().splitlines())
    assert {record["id"]: record for record in records} == mirror.products
    assert said.split()[-1] == mirror.cursor
    rows = csv.DictReader(Path("catalog.csv").read_text().splitlines())
    assert {(r["id"], r["product"], r["redirect_to"], r["is_best_offer"]) for r in rows} == {
        ("a", "NEW", "", "1"),
        ("b", "NEW", "", "0"),
        ("", "OLD", "NEW", ""),
    }
