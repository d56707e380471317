"""What a file must not take from the offers that are stored."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Offer
from feeds.batches import put_offers
from feeds.importing.later_prices import apply_due_prices
from feeds.importing.offers import import_offers
from tests.feeds.reading.files import workbook

EAN = "7894612035818"


def stored(*fields):
    found = Offer.objects.filter(withdrawn_at=None).values_list("external_id", *fields)
    return {row[0]: row[1:] if len(fields) > 1 else row[1] for row in found}


def replace_with(*sheets):
    return import_offers(io.BytesIO(workbook(*sheets)), seller="shop", mode="replace")


def test_every_sheet_of_offers_is_read_by_its_own_header(ingest):
    ingest("id,title\nA,Tea\nB,Pot\nC,Cup\n")

    report = replace_with(
        [["SKU", "Nome"], ["A", "Tea"], ["B", "Pot"]],
        [["Notes"]],
        [["name", "id"], ["Cup", "C"], ["", "D"]],
    )

    assert (report.withdrawn, report.unchanged) == (0, 3)
    assert [(entry["sheet"], entry["row"]) for entry in report.rejected] == [("Sheet2", 3)]


def test_offer_on_a_sheet_that_is_not_understood_is_not_withdrawn_unasked(ingest):
    ingest("id,title\nA,Tea\nB,Pot\nC,Cup\n")

    report = replace_with([["SKU", "Nome"], ["A", "Tea"], ["B", "Pot"]], [["C", "Cup"]])

    assert "'C' is on a sheet that is not read" in report.hold
    assert len(stored("title")) == 3


def test_prices_and_stock_only_changes_nothing_else(ingest):
    ingest("id,title,description,price,colour\nA,Bell,Brass,5,gold\n")

    report = ingest(
        "id,title,description,price,stock,colour,size\nA,BELL 01,x,6,0,red,S\n", mode="prices"
    )

    assert stored("title", "description", "price", "available", "attributes") == {
        "A": ("Bell", "Brass", 6, False, {"colour": "gold"})
    }
    assert (set(report.differences.by_column), report.warnings) == ({"price", "availability"}, [])


@pytest.mark.parametrize("count", [3, 1_000])
@pytest.mark.parametrize(
    ("cells", "column"), [(f",{EAN}", "price"), (f"0,{EAN}", "price"), ("5,7.89461E+12", "gtin")]
)
def test_file_that_blanks_a_field_of_most_offers_is_held(ingest, count, cells, column):
    def file(changed):
        rows = (f"{n},Bell,{cells if n >= count - changed else f'5,{EAN}'}\n" for n in range(count))
        return "id,title,price,gtin\n" + "".join(rows)

    ingest(file(0))
    held = ingest(file(count // 2 + 1))
    assert f"remove the {column} from {count // 2 + 1} " in held.hold
    assert set(stored("price", "gtin").values()) == {(5, f"0{EAN}")}

    fewer = ingest(file(count // 2))
    assert (fewer.hold, fewer.updated, fewer.unchanged) == ("", count // 2, count - count // 2)


@pytest.mark.parametrize(
    ("cell", "address", "is_warned"),
    [
        ("N/A", "", False),
        ("//cdn.example/a.jpg", "https://cdn.example/a.jpg", False),
        ("https://x.example/a.jpg|https://x.example/b.jpg", "https://x.example/a.jpg", False),
        ("cafeteira.jpg", "", True),
    ],
)
def test_no_photo_costs_its_row(ingest, cell, address, is_warned):
    report = ingest(f"id,title,foto\nA,Bell,{cell}\n")

    assert stored("image_link") == {"A": address}
    assert [entry["column"] for entry in report.warnings] == ["foto"] * is_warned


@pytest.mark.parametrize(
    ("price", "sale", "kept"), [("12", "120", 12), ("999", "1.299", 999), ("1.299", "999", 999)]
)
def test_sale_price_above_the_price_is_no_sale(ingest, price, sale, kept):
    report = ingest(f"id;title;price;sale_price\nA;Bell;{price};{sale}\nB;Pump;1,50;\n")

    assert stored("price")["A"] == kept
    assert [entry["code"] for entry in report.warnings] == ["sale_above_price"] * (sale != "999")


def test_sale_price_alone_is_compared_with_the_stored_price(ingest):
    ingest("id,title,price\nA,Bell,12\nB,Pump,12\n")

    report = ingest("id,sale_price\nA,120\nB,9\n", mode="update")

    assert stored("price") == {"A": 12, "B": 9}
    assert [entry["id"] for entry in report.warnings] == ["A"]


def test_offer_goes_off_sale_when_it_expires(ingest, monkeypatch):
    later = timezone.now() + timedelta(days=3)
    file = f"id,title,expiration_date\nA,Bell,{later - timedelta(days=1):%Y-%m-%dT%H:%MZ}\n"
    ingest(file)
    assert stored("available") == {"A": True}

    monkeypatch.setattr(timezone, "now", lambda: later)
    apply_due_prices()

    assert stored("available", "price_due_at") == {"A": (False, None)}
    assert ingest(file).unchanged == 1


PRODUCTS = (
    "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,"
    "Variant Inventory Tracker,Variant Inventory Policy,Status\n"
)
INVENTORY = "Handle,Title,Option1 Name,Option1 Value,SKU,Location,Available (not editable)\n"


def test_shopifys_two_files_leave_each_others_word_alone(ingest):
    def products(status):
        rows = [("A", "deny", "active"), ("B", "deny", status), ("C", "continue", "active")]
        return PRODUCTS + "".join(
            f"{n},Cap,Title,Default Title,{n},5,shopify,{policy},{state}\n"
            for n, policy, state in rows
        )

    ingest(products("draft"))
    ingest(INVENTORY + "A,Cap,,,A,Shop,0\nB,Cap,,,B,Shop,4\nC,Cap,,,C,Shop,0\n", mode="prices")
    assert stored("available") == {"A": False, "B": False, "C": True}

    assert ingest(products("draft")).unchanged == 3
    ingest(products("active"))
    assert stored("available") == {"A": False, "B": True, "C": True}


def test_saying_in_stock_puts_an_inactive_offer_on_sale(ingest):
    ingest("id,title,active\nA,Bell,no\n")

    put_offers(
        seller_id=Offer.objects.get().seller_id,
        objects=[{"id": "A", "availability": "in_stock"}],
        partial=True,
    )

    assert stored("available") == {"A": True}


@pytest.mark.parametrize("first", ["Size,S", "Title,Default Title"])
def test_variant_without_a_sku_keeps_its_id_as_others_come_and_go(ingest, first):
    def send(*options):
        ingest(
            PRODUCTS + "".join(f"cap,Cap,{each},,5,,,\n" for each in options),
            mode="replace",
            confirmed=True,
        )
        return stored("title")

    assert list(send(first)) == ["cap"]
    assert send("Size,S", "Size,M") == {"cap": "Cap - S", "cap/M": "Cap - M"}
    assert send("Size,M", "Size,S") == {"cap": "Cap - S", "cap/M": "Cap - M"}
    assert send("Size,M") == {"cap/M": "Cap - M"}


def test_variants_that_share_a_sku_are_all_kept_and_counted_apart(ingest):
    report = ingest(PRODUCTS + "sock,Sock,Size,S,X,5,shopify,,\nsock,,,M,X,6,shopify,,\n")
    ingest(INVENTORY + "sock,Sock,Size,S,X,Shop,0\nsock,Sock,Size,M,X,Shop,2\n", mode="prices")

    assert stored("price", "available") == {"X": (5, False), "sock/M": (6, True)}
    assert [entry["code"] for entry in report.warnings] == ["sku_repeated"]


@pytest.mark.parametrize("product", ["#N/A", "#REF!", "NULL", "7.89461E+12"])
def test_what_a_spreadsheet_left_of_a_product_id_joins_nothing(offers, ingest_groups, product):
    assert len(ingest_groups(a=product, b=product).rejected) == 2


@pytest.mark.parametrize("column", ["stock", "active"])
def test_file_without_what_kept_offers_off_sale_is_held(ingest, column):
    ingest(f"id,title,{column}\nA,Bell,0\nB,Pump,1\nC,Oil,1\n")

    assert ingest("id,title\nA,Bell\nB,Pump\nC,Oil\n").hold
    assert stored("available") == {"A": False, "B": True, "C": True}
