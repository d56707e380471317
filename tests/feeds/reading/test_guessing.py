"""Columns whose headings say too little, or the wrong thing."""

import io
import json
from decimal import Decimal

import pytest
from biip.checksums import gs1_standard_check_digit
from hypothesis import given, settings
from hypothesis import strategies as st

from feeds.importing.offers import import_offers
from feeds.reading.reader import preview_feed
from tests.feeds.reading.files import WRITERS, as_file, cleaned, filled, notices, rows, stored

EAN, OTHER_EAN, UPC = "7894612035818", "7894612077344", "084631204570"


def codes(file, **options):
    return [notice.code for notice in notices(file, **options)]


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(
    ("heading", "texts", "field", "values"),
    [
        ("Vlr.Venda", ("12,90", "8"), "price", [Decimal("12.90"), 8]),
        ("Col3", ("R$ 5,00", "R$ 7,50"), "price", [5, Decimal("7.50")]),
        ("CodAux", (EAN, OTHER_EAN), "gtin", [f"0{EAN}", f"0{OTHER_EAN}"]),
        ("Saldo", ("0", "12"), "available", [False, True]),
        ("Obs", ("Em estoque", "Sem estoque"), "available", [True, False]),
        ("Arq", ("https://x.example/a.JPG", ""), "image_link", ["https://x.example/a.JPG", ""]),
    ],
)
def test_the_one_column_that_looks_like_a_field_is_used_and_named(
    form, heading, texts, field, values
):
    file = WRITERS[form](
        [{"id": f"A{n}", "title": "Bell", heading: text} for n, text in enumerate(texts)]
    )

    assert stored(file, field) == values
    [notice] = notices(file)
    assert (notice.code, heading in notice) == ("column_guessed", True)


@pytest.mark.parametrize(
    ("columns", "cells", "field"),
    [
        ("Vlr. Loja;Vlr. Site", "5,00;6,00", "price"),
        ("Preço por kg", "48,00", "price"),
        ("Price (per kg)", "48.00", "price"),
        ("Col3", "12,90", "price"),
        ("Custo", "5,00", "price"),
        ("EAN da caixa", EAN, "gtin"),
        ("Arquivo", "a.jpg", "image_link"),
    ],
)
def test_where_there_is_doubt_nothing_is_used_and_the_seller_is_asked(columns, cells, field):
    file = f"id;title;{columns}\nA;Bell;{cells}\n"

    assert not stored(file, field)[0]
    [notice] = notices(file)
    assert (notice.code, columns.split(";")[0] in notice) == ("column_unclear", True)
    assert codes(file, mapping=dict.fromkeys(columns.split(";"), "ignore")) == []


def test_a_second_likely_price_is_asked_about_and_a_sale_price_is_used():
    assert codes("id;title;Preço de tabela;Preço final\nA;Bell;9;7\n") == ["column_unclear"]
    assert stored("id;title;Vlr. Venda;Vlr. Promo\nA;Bell;9;7\n", "price") == [7]


def test_ordinary_attributes_are_not_asked_about():
    assert (
        codes("id,title,pages,weight,colour,link\n1,Bell,320,1.25,red,https://x.example/1\n") == []
    )


def test_a_quantity_of_grams_is_no_stock_and_an_id_can_be_the_barcode():
    file = f"code,name,quantity\n{EAN},Jam,400 g\n{OTHER_EAN},Water,1 L\n"

    assert stored(file, "external_id", "gtin", "available", "attributes")[0] == (
        EAN,
        f"0{EAN}",
        True,
        {"quantity": "400 g"},
    )


def test_several_columns_for_a_field_fill_each_others_gaps():
    file = (
        "sku,title,EAN,UPC,brand,fabricante,price,list price,unit price\n"
        f"A,Mug,{EAN},,Ode,,1,2,\nB,Pan,SEM GTIN,{UPC},,Elm,,3,\nC,Tea,,,,,,,48\n"
    )

    assert stored(file, "gtin", "brand", "price") == [
        (f"0{EAN}", "Ode", 1),
        (f"00{UPC}", "Elm", 3),
        ("", "", None),
    ]
    assert [len(row.doubts) for row in rows(file)] == [0, 1, 0]
    assert [column.field for column in preview_feed(as_file(file)).columns][2:4] == ["gtin"] * 2


@pytest.mark.parametrize(
    "file",
    [
        "id;title;Preço de Compra;Wholesale price;Vlr. Forn.;Custo\nA;Bell;777;777;777;777\n",
        'id,title,additional_attributes\nA,Bell,"size=S,cost=777.50,colour=red"\n',
        json.dumps([{"id": "A", "title": "Bell", "source": {"unitCost": 777, "town": "Leeds"}}]),
        json.dumps([{"id": "A", "title": "Bell", "meta": [{"key": "_wc_cog_cost", "value": 777}]}]),
    ],
)
def test_costs_are_never_kept(file):
    assert "777" not in str(filled(file, mapping={"Custo": "attribute"}))


def test_entities_and_double_encoding_are_mended_and_nothing_else_is():
    titles = ["PÃ£o &amp;amp; Mel &#8211; 35 Â°C", "MAÇÃ “fuji” ﬁna １２ AT&T <b>"]
    file = "id;tÃ\xadtulo\n" + "".join(f'{n};"{title}"\n' for n, title in enumerate(titles))

    assert stored(file, "title") == ["Pão & Mel – 35 °C", titles[1]]
    assert cleaned(file)[0].sent["title"] == titles[0]


def barcode(number):
    return f"789{number:09}{gs1_standard_check_digit(f'789{number:09}')}"


PRICE_NAMES = [
    "price",
    "Preço",
    "Vlr. Venda",
    "PV",
    "Prix",
    "Our Price (R$)",
    "Amount",
    "Col 7",
    "Custo",
]
BARCODE_NAMES = ["gtin", "Cód. Barras", "Barras", "EAN13 do item", "Aux", "Ref. 2", "Número"]


@pytest.mark.django_db
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_every_price_and_barcode_is_right_or_warned_of_however_the_columns_are_changed(data):
    count = data.draw(st.integers(1, 6))
    cents = data.draw(st.lists(st.integers(1, 500_000), min_size=count, max_size=count))
    numbers = data.draw(st.lists(st.integers(10**7, 10**9 - 1), min_size=count, max_size=count))
    written = data.draw(st.sampled_from(["{}.{:02}", "{},{:02}", "R$ {},{:02}"]))
    made_up = st.text("bcdfghjkqxz", min_size=4, max_size=8).map("X {}".format)
    price, code = (
        data.draw(st.sampled_from(PRICE_NAMES) | made_up),
        data.draw(st.sampled_from(BARCODE_NAMES) | made_up.map("{} y".format)),
    )
    columns = {
        price: [written.format(*divmod(amount, 100)) for amount in cents],
        code: [*map(barcode, numbers)],
        data.draw(st.sampled_from(["stock", "Saldo", "N"])): [str(n % 7) for n in numbers],
        data.draw(st.sampled_from(["Peso", "Preço por kg", "Frete R$", "Z"])): ["1,50"] * count,
    }
    kept = data.draw(st.lists(st.sampled_from(list(columns)), unique=True))
    columns |= {"sku": [f"A{n}" for n in range(count)], "name": ["Bell"] * count}
    order = data.draw(st.permutations([*kept, "sku", "name"]))
    form = data.draw(st.sampled_from(["CSV", "Tab-separated text", "JSON", "Excel workbook"]))
    file = WRITERS[form]([{name: columns[name][n] for name in order} for n in range(count)])

    report = import_offers(io.BytesIO(file), seller="shop", dry_run=True)

    assert (report.created, report.rejected) == (count, [])
    for n, offer in enumerate(cleaned(file)):
        for heading, found, right in (
            (price, offer.price, Decimal(cents[n]) / 100),
            (code, offer.gtin, f"0{barcode(numbers[n])}"),
        ):
            is_warned = any(
                repr(heading) in entry["reason"]
                or (entry["id"], entry.get("column")) == (f"A{n}", heading)
                for entry in report.warnings
            )
            if heading not in kept:
                assert not found
            else:
                assert found == right or (not found and is_warned)


@pytest.mark.parametrize(
    ("columns", "cells", "price", "said"),
    [
        ("P. Unit.;Vl.Cto", "149,90;50,00", None, ["column_unclear"] * 2),
        ("Valor Pago", "50,00", None, ["column_unclear"]),
        ("Vl. Bruto", "50,00", None, ["column_unclear"]),
        ("De;Por", "20,00;15,00", 15, ["column_guessed"]),
        ("price;Was;Now", "30;30;19", 30, ["column_unclear"]),
        ("Preço;Preço Promocional;Validade da promoção", "20;9;31/10/2020", 20, ["column_guessed"]),
        ("Preço;Preço Promocional;Promo de", "20;9;31/10/2999", 20, ["column_guessed"]),
        ("Preço;Preço Promocional;Validade", "20;9;31/10/2020", 9, ["column_unclear"]),
        ("Preço;Validade", "20;31/10/2020", 20, []),
        ("Price ex VAT;Price inc VAT", "10;12", 12, []),
    ],
)
def test_the_price_is_what_a_shopper_pays_today(columns, cells, price, said):
    file = f"id;title;{columns}\nA;Bell;{cells}\n"

    assert (stored(file, "price"), codes(file)) == ([price], said)


@pytest.mark.parametrize(
    "heading", ["Últ. Compra (R$)", "C.M.V.", "Landed", "Dealer Net", "auto_pricing_min_price"]
)
def test_what_the_seller_pays_or_would_settle_for_is_not_kept(heading):
    assert "17" not in str(stored(f"id;title;price;{heading}\nA;Bell;25;17\n", "sent"))


@pytest.mark.parametrize(
    ("heading", "off", "on"),
    [
        ("Sold Out", "Yes", "No"),
        ("Esgotado", "x", ""),
        ("Discontinued", "1", "0"),
        ("Situação", "Fora de linha", "Ativo"),
        ("Situação", "I", "A"),
    ],
)
def test_a_flag_takes_an_offer_off_sale(heading, off, on):
    file = f"id;title;stock;{heading}\nA;Bell;3;{off}\nB;Pump;3;{on}\nC;Oil;0;{on}\n"

    assert stored(file, "available") == [False, True, False]
