import gzip
import io
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.exports import offer_table
from catalog.models import Category, Offer, Product, Seller
from common.errors import Refused
from feeds.importing.offers import import_offers
from feeds.tables import write_table
from jobs.models import Event

FULL = (
    "id,title,description,brand,gtin,price,Product Type,availability,condition,shipping_price,"
    "delivery_days,tags,Screen Size\n"
    'T-1,  Vistrelo   TV ,<p>Thin</p><p>&amp; bright</p>,Vistrelo,4006381333931,"R$ 1.299,90",'
    "Electronics>TV ,out of stock,Usado,free,3-5,tv| 4k|tv,50 in\n"
)


def many(count):
    rows = (f"{n},Offer {n},Shelf {n} > Box,seller {n}\n" for n in range(count))
    return "id,title,product_type,seller\n" + "".join(rows)


def test_row_is_cleaned_and_kept_as_it_was_sent(ingest):
    report = ingest(FULL)

    offer = Offer.objects.get()
    assert (report.created, report.rejected, report.warnings) == (1, [], [])
    assert (offer.title, offer.description) == ("Vistrelo TV", "Thin & bright")
    assert (offer.price, offer.currency) == (Decimal("1299.90"), "BRL")
    assert (offer.gtin, offer.available, offer.condition) == ("04006381333931", False, "used")
    assert (offer.shipping_price, offer.delivery_days, offer.tags) == (0, 5, ["tv", "4k"])
    assert offer.attributes == {"screen_size": "50 in"}
    assert (offer.category.path, offer.category.parent.path) == ("Electronics > TV", "Electronics")
    assert offer.sent["price"] == "R$ 1.299,90"
    assert offer.product.founder == offer


def test_same_file_again_writes_nothing(ingest):
    ingest(FULL)

    with CaptureQueriesContext(connection) as queries:
        report = ingest(FULL)

    assert (report.created, report.updated, report.unchanged) == (0, 0, 1)
    assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE"))]


def test_changed_offer_keeps_its_product_and_is_announced(ingest):
    ingest(FULL + "T-2,Other\n")
    before = Offer.objects.get(external_id="T-1")

    report = ingest("id,title,price,colour\nT-1,Renamed,5,red\n")

    offer = Offer.objects.get(external_id="T-1")
    assert (report.updated, offer.revision, offer.product) == (1, 2, before.product)
    assert (offer.title, offer.price, offer.category) == ("Renamed", 5, None)
    assert offer.attributes == {"colour": "red"}
    assert offer.updated_at > before.updated_at
    assert Event.objects.latest("pk").payload == {"offer_ids": [offer.pk]}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",Nameless,1", "no id"),
        ("B,,1", "no title"),
        ("A,Again,1", "Row 2 already has this id"),
        ("B,Pump,-4.00", "negative"),
        ("B,Pump,NaN", "not a number"),
        ("B,Pump,1e999", "not a number"),
        ("B,Pump," + "9" * 30, "too large"),
        ("B,Tube, 700c,8.00,,,x", "more cells"),
        ("B\0,Pu\0mp,1", "NUL"),
        ('"B\nC",Pump,1', "line break"),
        ("B," + "x" * 1001, "longer than 1,000"),
        ("x" * 201 + ",Pump", "longer than 200"),
        ("B,Pump,5 EUR,USD", "currency column"),
        ("B,Pump,1,," + "a>" * 13, "12 categories deep"),
        ("B,Pump,1,," + "a" * 601, "longer than 600"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_row_is_refused_with_its_number_and_the_rest_are_stored(ingest, row, reason):
    report = ingest(f"id,title,price,currency,product_type,image_link\nA,Bell\n{row}\nC,Oil\n")

    (entry,) = report.rejected
    assert entry["row"] == 3
    assert reason in entry["reason"]
    assert sorted(Offer.objects.values_list("title", flat=True)) == ["Bell", "Oil"]


def test_values_at_the_limits_are_stored(ingest):
    path = "".join(chr(0x20000 + n * 37) for n in range(600))

    report = ingest(f"id,title,price,product_type\n{path[:200]},{'é' * 1000},99999999999.99,{path}")

    assert report.rejected == []
    assert Offer.objects.get().price == Decimal("99999999999.99")


def test_lesser_faults_are_warnings(ingest):
    report = ingest("id,title,gtin,availability,delivery_days\nA,Bell,7.89E+12,perhaps,soon\n")

    offer = Offer.objects.get()
    assert [(entry["row"], entry["id"]) for entry in report.warnings] == [(2, "A")] * 3
    assert (offer.gtin, offer.available, offer.delivery_days) == ("", False, None)


@pytest.mark.parametrize(("other", "meant"), [("9,90", "1234"), ("9.90", "1.234")])
def test_rest_of_the_column_settles_an_ambiguous_price(ingest, other, meant):
    ingest(f"id;title;price\nA;Bell;1.234\nB;Oil;{other}\n")

    assert Offer.objects.get(external_id="A").price == Decimal(meant)


@pytest.mark.parametrize("others", ["B;Oil;9\n", "B;Oil;9,90\nC;Tape;9.90\n"])
def test_ambiguous_price_that_nothing_settles_is_refused(ingest, others):
    (entry,) = ingest(f"id;title;price\nA;Bell;1.234\n{others}").rejected

    assert "may mean 1234" in entry["reason"]


def test_categories_that_differ_in_case_are_one(ingest):
    ingest("id,title,product_type\nA,Bell,Sports > Cycling\nB,Ball,SPORTS>Football\n")
    ingest("id,title,product_type\nC,Oil,sports > cycling\n")

    paths = Category.objects.values_list("path", flat=True)
    assert set(paths) == {"Sports", "Sports > Cycling", "Sports > Football"}


def test_dry_run_reports_and_stores_nothing(ingest):
    assert ingest(FULL, dry_run=True).created == 1
    assert not any(model.objects.exists() for model in (Offer, Seller, Category, Product, Event))


def test_seller_column_outranks_the_given_seller(ingest):
    ingest("seller,id,title\nother,A,Bell\n,A,Bell\n")

    assert set(Offer.objects.values_list("seller__name", flat=True)) == {"other", "shop"}


def test_new_seller_spelt_almost_as_a_known_one_is_warned_of_once(ingest):
    ingest("id,title\nA,Bell\n")

    report = ingest("seller,id,title\nSHOP,A,Bell\nSHOP,B,Oil\n")

    assert [w["reason"] for w in report.warnings] == ["'SHOP' is a new seller, not 'shop'."]


def test_file_without_any_seller_is_refused(ingest):
    with pytest.raises(Refused, match="no seller column"):
        ingest("id,title\nA,Bell\n", seller=None)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(many(5000).encode())[:-100], (many(5000) + 'X,"Cut sho').encode()],
    ids=["gzip", "quote"],
)
def test_file_that_is_cut_short_stores_nothing(db, content):
    with pytest.raises(Refused, match="cut short"):
        import_offers(io.BytesIO(content))

    assert not Offer.objects.exists()


def test_import_takes_no_query_for_each_row(ingest, django_assert_max_num_queries):
    pragmas = 4 if connection.vendor == "sqlite" else 0
    with django_assert_max_num_queries(45 + pragmas):
        assert ingest(many(500)).created == 500


def test_exported_offers_come_back_the_same(ingest, tmp_path):
    ingest('id,title,price\n-1,=2+3 Game,1234.5\n\'@2,"Say ""hi""",0\n')
    before = list(offer_table()[1])
    write_table(tmp_path / "offers.csv", *offer_table())

    report = import_offers(tmp_path / "offers.csv")

    assert (report.created, list(offer_table()[1])) == (0, before)
    assert "shop,'-1,'=2+3 Game,1234.50" in (tmp_path / "offers.csv").read_text()


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_imports_at_the_same_time_create_each_offer_once():
    start = Barrier(3)

    def run(_):
        start.wait()
        try:
            return import_offers(io.BytesIO(many(300).encode())).created
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        created = sorted(pool.map(run, range(3)))

    assert created == [0, 0, 300]
    assert Offer.objects.count() == Product.objects.count() == 300
