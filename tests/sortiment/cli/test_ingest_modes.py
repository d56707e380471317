import json
from pathlib import Path

from catalog.models import Offer


def ingest(cli, text, *options, status=0):
    Path("offers.csv").write_text(text)
    return cli("ingest", "offers", "offers.csv", "--seller", "acme", *options, status=status)


def test_held_replacement_says_what_it_lacks_and_yields_to_yes(cli):
    ingest(cli, "id,title\nA,Bell\nB,Pump\nC,Oil\n")
    short = "id,title\nA,Bell\n"

    held = ingest(cli, short, "--mode", "replace", "--report", "report.json", status=1)
    assert "It lacks B, C. Add --yes" in held.stderr
    assert json.loads(Path("report.json").read_text())["withdrawn"] == 2
    assert Offer.objects.filter(available=True).count() == 3

    assert "2 withdrawn" in ingest(cli, short, "--mode", "replace", "--yes").stderr
    assert Offer.objects.filter(available=True).count() == 1


def test_update_reads_mapped_headings(cli):
    ingest(cli, "id,title,price\nA,Bell,5\n")
    prices = "id,Betrag\nA,7\n"

    assert "HEADING=FIELD" in ingest(cli, prices, "--map", "Betrag", status=2).stderr
    assert "mode update" in ingest(cli, prices, status=1).stderr
    ingest(cli, prices, "--mode", "update", "--map", "Betrag=price")

    assert Offer.objects.values_list("title", "price").get() == ("Bell", 7)
