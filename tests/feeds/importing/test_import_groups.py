import io

import pytest

from catalog.exports import product_table
from catalog.models import Product
from catalog.products.membership import Cause, apply_groups
from catalog.selectors import resolve_product
from common.errors import Refused
from feeds.importing.groups import import_groups
from feeds.tables import write_table
from jobs.models import Event

CURATOR = Cause("decision", "1")


def test_ids_are_kept_verbatim_and_earlier_ones_redirect(offers, ingest_groups, product_ids):
    before = product_ids()

    report = ingest_groups(a="007/é", b="007/é", c="7")

    assert report.created == 3
    assert product_ids() == {**before, "a": "007/é", "b": "007/é", "c": "7"}
    assert resolve_product(before["b"]).public_id == "007/é"


def test_same_file_again_changes_nothing_not_even_a_curators_split(
    offers, ingest_groups, product_ids
):
    ingest_groups(a="X", b="X")
    apply_groups(groups=[[offers["a"]], [offers["b"]]], cause=CURATOR)
    before, events = product_ids(), Event.objects.count()

    report = ingest_groups(a="X", b="X")

    assert (report.unchanged, product_ids(), Event.objects.count()) == (2, before, events)


def test_later_file_moves_an_offer_and_tells_of_those_left_behind(
    offers, ingest_groups, product_ids
):
    ingest_groups(a="X", b="X", c="Y")

    report = ingest_groups(b="Y")

    assert report.updated == 1
    assert [product_ids()[name] for name in "abc"] == ["X", "Y", "Y"]
    told = Event.objects.filter(topic="groups.imported").latest("pk").payload["offer_ids"]
    assert told == [offers[name] for name in "abc"]


def test_replaced_id_redirects_to_where_most_of_its_offers_went(offers, ingest_groups):
    ingest_groups(a="old", b="old", c="old")

    ingest_groups(a="few", b="many", c="many")

    assert resolve_product("old").public_id == "many"


def test_two_products_can_swap_ids(offers, ingest_groups, product_ids):
    ingest_groups(a="X", b="Y")

    ingest_groups(a="Y", b="X")

    assert [product_ids()[name] for name in "ab"] == ["Y", "X"]


def test_offer_joins_a_product_where_a_curator_has_merged_it(offers, ingest_groups, product_ids):
    ingest_groups(a="X", b="Y")
    apply_groups(groups=[[offers["a"], offers["b"]]], cause=CURATOR)

    ingest_groups(c="Y")

    assert product_ids()["c"] == "X"


def test_bad_rows_are_refused_by_row_and_issue_no_id(offers, product_ids):
    text = f"seller,id,product\nshop,a,X\nshop,nobody,Y\nshop,a,Z\nshop,b,\nshop,c,{'x' * 201}\n"

    report = import_groups(io.BytesIO(text.encode()))

    assert [entry["row"] for entry in report.rejected] == [3, 4, 5, 6]
    assert "no offer 'nobody'" in report.rejected[0]["reason"]
    assert product_ids()["a"] == "X"
    assert Product.objects.filter(imported=True).count() == 1


def test_file_broken_halfway_changes_nothing(offers, product_ids):
    before = product_ids()

    with pytest.raises(Refused, match="never closed"):
        import_groups(io.BytesIO(b'seller,id,product\nshop,a,X\nshop,b,"X\nshop,c,X\n'))

    assert product_ids() == before


def test_export_can_be_fed_back(offers, ingest, product_ids, tmp_path):
    ingest("id,title\n=1+1,Formula\n")
    apply_groups(groups=[[offers["a"], offers["b"]]], cause=CURATOR)
    before = product_ids()
    write_table(tmp_path / "products.csv", *product_table())

    report = import_groups(tmp_path / "products.csv")

    assert (report.created, report.rejected, product_ids()) == (6, [], before)
