import json
from contextlib import closing
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog import topics
from catalog.exports import offer_table
from catalog.models import Offer, OfferPhoto, PhotoSource
from common.errors import Refused
from feeds.importing import report as report_module
from feeds.importing.report import OfferReport
from feeds.importing.withdrawals import withdraw_offers
from jobs.models import Event

FULL = (
    "id,title,price,availability,gtin,shipping_price,color,image_link,product_type\n"
    "A,Brass bell,45.00 USD,7,4006381333931,5,red,https://example.com/a.jpg,Bikes > Bells\n"
)


def titled(ids):
    return "id,title\n" + "".join(f"{name},Offer {name}\n" for name in ids)


def listed():
    return "".join(sorted(o.external_id for o in Offer.objects.filter(withdrawn_at=None)))


def announced():
    found = list(Event.objects.order_by("pk").values_list("topic", flat=True))
    Event.objects.all().delete()
    return found


@pytest.fixture
def bell(ingest):
    ingest(FULL)
    announced()
    return Offer.objects.get()


@pytest.mark.parametrize(
    ("text", "mode"), [(FULL, "merge"), (FULL, "replace"), ("id,price\nA,45.00 USD\n", "update")]
)
def test_unchanged_file_writes_nothing_at_all(bell, ingest, text, mode):
    with CaptureQueriesContext(connection) as queries:
        assert ingest(text, mode=mode).unchanged == 1

    assert not {query["sql"].split()[0] for query in queries} & {"INSERT", "UPDATE", "DELETE"}


def test_update_changes_only_the_filled_cells(bell, ingest):
    report = ingest("id,title,price,size,color\nA,,39.90,L,blue\nB,Pump,5,,\n", mode="update")

    offer = Offer.objects.get()
    assert (offer.title, offer.price, offer.currency) == ("Brass bell", Decimal("39.90"), "USD")
    assert (offer.gtin, offer.category) == (bell.gtin, bell.category)
    assert offer.attributes == {"color": "blue"}
    assert offer.sent == bell.sent | {"price": "39.90", "color": "blue"}
    assert "no such column: 'size'" in report.warnings[0]["reason"]
    assert [(entry["row"], entry["id"]) for entry in report.rejected] == [(3, "B")]


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("id,price\nA,30 EUR", 30, "EUR"),
        ("id,currency\nA,EUR", 45, "EUR"),
        ("id,price\nA,n/a", None, "USD"),
        ("id,sale_price\nA,20", 20, "USD"),
        ("id,sale_price,sale_end\nA,20,2001-01-01", 45, "USD"),
    ],
)
def test_update_of_the_price_keeps_what_it_does_not_state(bell, ingest, text, price, currency):
    ingest(text + "\n", mode="update")

    assert Offer.objects.values_list("price", "currency").get() == (price, currency)


@pytest.mark.parametrize("text", ["id,gtin\nA,4.00638E+12\n", "id,shipping_price\nA,9 EUR\n"])
def test_unusable_cell_in_an_update_leaves_the_stored_value(bell, ingest, text):
    report = ingest(text, mode="update")

    assert (report.unchanged, len(report.warnings)) == (1, 1)
    assert Offer.objects.values_list("gtin", "shipping_price").get() == (bell.gtin, 5)


def test_old_full_file_undoes_an_update(bell, ingest):
    ingest("id,price,stock,image_link\nA,1,0,https://example.com/b.jpg\n", mode="update")
    assert OfferPhoto.objects.get().source.address.endswith("b.jpg")

    assert ingest(FULL).updated == 1
    assert Offer.objects.values_list("price", "available", "sent").get() == (45, True, bell.sent)
    assert OfferPhoto.objects.get().source.address.endswith("a.jpg")


def test_file_without_titles_is_pointed_to_the_update_mode(ingest):
    with pytest.raises(Refused, match="mode update"):
        ingest("id,price\nA,5\n")


@pytest.mark.parametrize("mode", ["merge", "update"])
@pytest.mark.parametrize(
    ("old", "new", "revision", "repricings", "topic"),
    [
        (",7,", ",0,", 1, 0, topics.OFFERS_RESTOCKED),
        (",5,", ",free,", 1, 0, topics.OFFERS_RESTOCKED),
        ("45.00 USD,7", "40.00 USD,0", 2, 1, topics.OFFERS_STORED),
        ("bell,45.00", "gong,40.00", 2, 0, topics.OFFERS_STORED),
    ],
)
def test_revision_tells_stock_from_price_from_content(
    bell, ingest, mode, old, new, revision, repricings, topic
):
    link = OfferPhoto.objects.get()
    PhotoSource.objects.update(due_at=None)

    assert ingest(FULL.replace(old, new), mode=mode).updated == 1

    assert Offer.objects.values_list("revision", "repricings").get() == (revision, repricings)
    assert announced() == [topic]
    assert OfferPhoto.objects.get() == link
    assert PhotoSource.objects.get().due_at is None


def test_wrong_price_mark_outlasts_all_but_a_clearly_different_price(bell, ingest):
    def is_wrong_after(text, mode="update"):
        ingest(text, mode=mode)
        return Offer.objects.get().price_is_wrong

    ingest("id,price\nA,500 USD\n", mode="update")
    Offer.objects.update(price_is_wrong=True, rejected_price=["500.0000", "USD"])

    assert is_wrong_after("id,stock\nA,0\n")
    assert is_wrong_after("id,price\nA,499.99\n")
    assert is_wrong_after("id,title,price\nA,Bell,450\n", "merge")
    assert not is_wrong_after("id,price\nA,5\n")
    assert is_wrong_after("id,price\nA,500.01\n")
    assert not is_wrong_after("id,price\nA,500 JPY\n")


def test_withdrawn_offer_comes_back_only_when_sent_whole(bell, ingest):
    assert withdraw_offers(seller_id=bell.seller_id, ids=["A", "Z", "\0"]) == ["Z", "\0"]
    columns, rows = offer_table()
    exported = dict(zip(columns, next(rows), strict=True))
    assert (exported["availability"], bool(exported["withdrawn_at"])) == ("out_of_stock", True)
    assert "withdrawn" in ingest("id,stock\nA,3\n", mode="update").rejected[0]["reason"]

    assert ingest(FULL).updated == 1

    offer = Offer.objects.get()
    assert (offer.available, offer.withdrawn_at, offer.revision) == (True, None, 1)
    assert offer.product == bell.product
    assert announced() == [topics.OFFERS_RESTOCKED] * 2


def test_replacement_withdraws_what_its_seller_left_out_but_not_a_refused_row(ingest):
    ingest(titled("abcd"))
    ingest(titled("x"), seller="rival")

    report = ingest(titled("ab") + "c,\n", mode="replace")

    assert (report.withdrawn, report.withdrawn_examples, listed()) == (1, ["d"], "abcx")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (titled("az"), "3 of the 4"),
        (titled(""), "4 of the 4"),
        ("[]", "4 of the 4"),
        (titled("abc") + ",Offer d\n", "row 5"),
        (titled("abc") + "Offer,d,shifted\n", "row 5"),
    ],
)
def test_doubtful_replacement_stores_nothing_until_confirmed(ingest, text, cause):
    ingest(titled("abcd"))

    assert cause in ingest(text, mode="replace").hold
    assert listed() == "abcd"

    assert not ingest(text, mode="replace", confirmed=True).hold
    assert "d" not in listed()


def test_replacement_of_exactly_half_is_not_held(ingest):
    ingest(titled("abcd"))
    assert ingest(titled("ab"), mode="replace", dry_run=True).withdrawn == 2
    assert listed() == "abcd"

    ingest(titled("ab"), mode="replace")
    assert listed() == "ab"


def test_replacement_needs_one_seller(ingest):
    with pytest.raises(Refused, match="one seller"):
        ingest("seller,id,title\nx,a,Bell\ny,a,Bell\n", seller=None, mode="replace")


def test_spooled_report_holds_few_entries_and_writes_them_all(ingest, monkeypatch):
    monkeypatch.setattr(report_module, "LISTED_ROWS", 2)
    with closing(OfferReport.spooled()) as report:
        ingest("id,title,gtin\nA,Bell,12\n" + "B,,\n" * 5, report=report)
        written = json.loads("".join(report.as_json()))

    assert (len(report.rejected), report.rejected_count) == (2, 5)
    assert [entry["row"] for entry in written["rejected"]] == [3, 4, 5, 6, 7]
    assert (written["created"], len(written["warnings"])) == (1, 1)
