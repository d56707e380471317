from datetime import datetime

import pytest
from django.utils import timezone

from common.errors import Refused
from feeds.reading.mapping import check_mapping
from feeds.reading.reader import preview_feed
from tests.feeds.reading.files import as_file, column, filled, rows

BELL = {"id": "A", "title": "Bell"}


@pytest.mark.parametrize(
    ("file", "more"),
    [
        ("sep=;\nCódigo\nCÓD.;Nome do Produto;Preço\nA;Bell;1,50\n", {"price": "1,50"}),
        ("Código;Descrição;Preço (R$)\nA;Bell;2\n", {"price": "2", "currency": "BRL"}),
        ("g:id,g:title,Price EUR,Cost\nA,Bell,2,1\n", {"price": "2", "currency": "EUR"}),
        ("SKU,Name,EAN,Stock\nA,Bell,1,0\n", {"gtin": "1", "availability": "0"}),
        ("sku,name,id,title\nS,N,A,Bell\n", {"sku": "S", "name": "N"}),
        ("id,title,isbn,ean\nA,Bell,1,2\n", {"gtin": "2", "isbn": "1"}),
        ("id,title,qty,availability\nA,Bell,3,preorder\n", {"availability": "preorder"}),
        (
            "id,title,type,published\nA,Bell,variable,0\n",
            {"type": "variable", "active": "0"},
        ),
        ('id,title,product_type\nA,Bell,"Bed,Bath > X"\n', {"product_type": "Bed,Bath > X"}),
        (
            "id,title,Foto 1,Foto 2,Foto 3\nA,Bell,a.jpg,b.jpg,c.jpg\n",
            {"image_link": "a.jpg", "additional_image_link": "b.jpg,c.jpg"},
        ),
    ],
)
def test_headings_are_understood_and_our_own_come_first(file, more):
    assert filled(file) == [BELL | more]


def test_field_named_twice_is_refused():
    with pytest.raises(Refused, match="names 'price' twice"):
        rows("id,title,price,Price\nA,Bell,1,2\n")


def test_title_of_one_known_word_is_not_the_header_of_an_update():
    assert filled("SKU\n\nSKU;Preço\nA;2\n", required=("id",)) == [{"id": "A", "price": "2"}]


def test_preview_finds_an_unknown_header_below_a_title():
    preview = preview_feed(as_file("Liste, Mai\n\nNr;Benennung;Preis\n1;Topf, rot, groß;2,50\n"))

    assert [column.heading for column in preview.columns] == ["Nr", "Benennung", "Preis"]


def test_mapping_outranks_our_own_names():
    file = "id,title,price,Final\nA,Bell,9,5\n"

    assert filled(file, mapping={"final": "price"}) == [BELL | {"price": "5", "other_price": "9"}]


@pytest.mark.parametrize(
    "mapping", [[], {"a": 1}, {"a": "colour"}, {"": "id"}, {"a\0": "id"}, {"É": "id", "e": "title"}]
)
def test_senseless_mapping_is_refused(mapping):
    with pytest.raises(Refused):
        check_mapping(mapping)


def test_mapping_is_tidied():
    assert check_mapping({" Art.  Nr ": "ID", "x": ""}) == {"Art. Nr": "id"}


@pytest.mark.parametrize(
    ("sale", "period", "price", "warned"),
    [
        ("5", "", "5", False),
        ("0", "", "9", False),
        ("soon", "", "9", True),
        ("5", "2020-01-01T00:00-0300/2099-12-31T23:59-0300", "5", False),
        ("5", "2020-01-01T00:00:00Z / 2020-02-01T00:00:00Z", "9", False),
        ("5", "2098-01-01/2099-01-01", "9", False),
        ("5", "2020-01-01/", "5", False),
        ("5", "25/12/2020 a 01/02/2099", "5", False),
        ("5", "this week", "9", True),
    ],
)
def test_sale_price_is_the_price_within_its_dates(sale, period, price, warned):
    [row] = rows(f"id,title,price,sale_price,sale_price_effective_date\nA,Bell,9,{sale},{period}\n")

    assert (row.values, bool(row.doubts)) == (BELL | {"price": price}, warned)


@pytest.mark.parametrize(
    ("end", "price", "warned"),
    [("2025-03-10", "5", False), ("2025-03-09", "9", False), ("01/04/2025", "9", True)],
)
def test_sale_lasts_through_its_last_day_and_dates_are_not_guessed(monkeypatch, end, price, warned):
    now = datetime(2025, 3, 10, 18, tzinfo=timezone.get_default_timezone())
    monkeypatch.setattr(timezone, "now", lambda: now)

    [row] = rows(f"id,title,price,sale_price,sale_end\nA,Bell,9,5,{end}\n")

    assert (row.values["price"], bool(row.doubts)) == (price, warned)


def test_sale_price_keeps_the_currency_of_the_price():
    assert column("id,title,price,sale_price\nA,Bell,9 USD,5\n", "currency") == ["USD"]


@pytest.mark.parametrize(
    ("rate", "price", "days"),
    [
        ("US:CA:Ground:9.99 USD", "9.99 USD", None),
        ("BR:::12,50 BRL,US:::30 BRL", "12,50 BRL", None),
        ("US:94043:Air:5.00 USD:1:2:3:5", "5.00 USD", "7"),
        ("free", "free", None),
    ],
)
def test_googles_shipping_rate_is_read(rate, price, days):
    [offer] = filled(f"id\ttitle\tshipping(country:price)\tshipping\nA\tBell\t{rate}\t\n")

    assert (offer["shipping_price"], offer.get("delivery_days")) == (price, days)


@pytest.mark.parametrize(
    ("own", "googles", "category"),
    [
        ("Home > Kettles, Sale > Kitchen", "", "Home > Kettles"),
        ("Casa > Cama, Mesa e Banho > Lençóis", "", "Casa > Cama, Mesa e Banho > Lençóis"),
        ("Bells", "Sporting Goods", "Bells"),
        ("", "Sporting Goods", "Sporting Goods"),
        ("", "988", ""),
    ],
)
def test_sellers_first_category_comes_before_googles(own, googles, category):
    header = "id\ttitle\tlink\tprice\tproduct type\tgoogle product category\n"

    assert column(f"{header}A\tBell\t\t\t{own}\t{googles}\n", "product_type") == [category]
