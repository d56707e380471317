import json

import pytest

from common.errors import Refused
from feeds.values.prices import read_price
from tests.feeds.reading.files import column, filled, rows, stored

INVENTORY = (
    "Handle,Title,Option1 Name,Option1 Value,SKU,Location,Available (not editable)\n"
    "tee,Tee,Size,S,A,Shop,7\ntee,Tee,Size,M,B,Shop,0\n"
    "tee,Tee,Size,S,A,Depot,2\ntee,Tee,Size,M,B,Depot,not stocked\n"
)


@pytest.mark.parametrize(
    ("heading", "on", "off"),
    [("Situação", "Ativo", "Inativo"), ("Exibir na loja", "SIM", "NÃO"), ("Active", "", "0")],
)
def test_inactive_rows_are_unavailable_whatever_their_stock(heading, on, off):
    text = f"SKU;Nome;Estoque;{heading}\nA;Faca;3;{on}\nB;Garfo;3;{off}\n"
    assert stored(text, "available") == [True, False]


def test_costs_and_margins_are_dropped_but_not_shipping_costs():
    text = "id;title;Custo Unitário;Margem %;landedCost;Shipping Cost;Costura\nA;Mesa;1;2;3;4;x\n"
    assert filled(text) == [{"id": "A", "title": "Mesa", "shipping_price": "4", "costura": "x"}]


def test_inventory_export_only_updates_and_adds_up_locations():
    with pytest.raises(Refused, match="only update"):
        rows(INVENTORY)
    assert filled(INVENTORY, required=("id",)) == [
        {"id": "A", "availability": "9"},
        {"id": "B", "availability": "0"},
    ]


def test_nested_variants_are_offers():
    variants = [
        {"sku": "A", "price": "9.00", "title": "S", "barcode": "12"},
        {"sku": "B", "price": "11.00", "title": "M"},
    ]
    product = {"id": 7, "title": "Cap", "vendor": "Ode", "status": "draft", "variants": variants}
    read = filled(json.dumps({"products": [product]}))
    assert [(o["id"], o["title"], o["price"], o.get("gtin"), o["active"]) for o in read] == [
        ("A", "Cap - S", "9.00", "12", "draft"),
        ("B", "Cap - M", "11.00", None, "draft"),
    ]


def test_the_id_is_the_sku_unless_the_columns_are_ours_or_mapped():
    text = "ID;Código;Nome\n1;A;Faca\n2;;Garfo\n"
    assert column(text, "id") == ["A", "2"]
    assert column(text, "id", mapping={"ID": "id"}) == ["1", "2"]
    assert column('[{"id": 5, "name": "Belt", "sku": "B"}]', "id") == ["B"]
    assert column("id,sku,title\n1,A,Bell\n", "id") == ["1"]


@pytest.mark.parametrize("text", ["R$ -", "$-", "- €"])
def test_accounting_zero_is_no_price(text):
    assert read_price(text).amount is None


def test_woocommerce_titles_are_text_and_uncategorized_is_no_category():
    text = "ID,Type,SKU,Name,Published,Categories\n1,simple,A,Tea &amp; Cup,1,Uncategorized\n"
    assert stored(text, "title", "product_type") == [("Tea & Cup", "")]


def test_nuvemshop_variants_lean_on_their_product():
    text = (
        "Identificador URL;Nome;Nome da variação 1;Valor da variação 1;Estoque;SKU;Exibir na loja\n"
        "a;Saia;Tam;P;3;A;NÃO\na;;Tam;M;3;B;\nb;Meia;;;-;C;SIM\n"
    )
    assert column(text, "title") == ["Saia - P", "Saia - M", "Meia"]
    assert stored(text, "available") == [False, False, True]
