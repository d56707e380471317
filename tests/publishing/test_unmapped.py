import io

from catalog.models import Seller
from catalog.taxonomy.category_names import accept_name
from console.going_live.departments import departments
from feeds.importing.offers import import_offers
from tests.support.taxonomy import carry_out, do, tree_file


def test_name_outside_the_imported_tree_is_warned_of_and_kept_back(market, mirror):
    carry_out(tree_file("id,path\n1,Books > Fiction\n2,Toys\n"))
    mirror.catch_up()
    rows = b"seller,id,title,product_type\nacme,n,Camera,999\nacme,m,Kite,2\n"

    report = import_offers(source=io.BytesIO(rows))

    assert [each["id"] for each in report.as_dict()["warnings"]] == ["n"]
    filed = {each["record"]["title"]: each["record"]["category"] for each in mirror.catch_up()}
    assert filed == {"Camera": None, "Kite": {"id": "2", "path": "Toys"}}
    assert [each.category.path for each in departments()[1:]] == ["Books", "Toys"]

    accept_name(seller=Seller.objects.get(name="acme"), name="999")
    assert [each["record"]["category"]["path"] for each in mirror.catch_up()] == ["999"]


def test_split_preview_counts_its_offers_and_warns_of_a_new_department(market):
    market.add("k", title="Red kite", product_type="Toys")

    preview = do("split", category="Toys", parts=[("Kites", "kite*")])

    assert [each.offers for each in preview.changes if each.action == "Split"] == [1]
    assert "Kites becomes a new department" in preview.notes[0]
