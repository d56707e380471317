from datetime import datetime

import pytest
from django.utils import timezone

from catalog.models import Import, Offer
from common.progress import SILENT
from feeds.reverts.services import revert_import
from jobs.registry import KINDS
from jobs.services import run_now

HEAD = "id,title,price,sale_price,sale_start,sale_end\n"
SALE = HEAD + "A,Bell,9 USD,5,2031-03-10,2031-03-20\n"


@pytest.fixture
def price_on(db, monkeypatch):
    """A function that lets time pass, as a worker sees it, until noon of a day in March."""

    def price(day):
        now = datetime(2031, 3, day, 12, tzinfo=timezone.get_default_timezone())
        monkeypatch.setattr(timezone, "now", lambda: now)
        if KINDS["sales"].pending():
            run_now(kind="sales", progress=SILENT)
        return Offer.objects.values_list("price", flat=True).first()

    price(1)
    return price


def test_sale_starts_and_ends_by_itself(price_on, ingest):
    ingest(SALE)

    assert [price_on(day) for day in (9, 10, 20, 21)] == [9, 5, 5, 9]
    assert Offer.objects.values_list("currency", "repricings").get() == ("USD", 2)
    assert not KINDS["sales"].pending()


def test_same_file_during_the_sale_changes_nothing(price_on, ingest):
    ingest(SALE)
    price_on(15)
    assert ingest(SALE).unchanged == 1


@pytest.mark.parametrize("start", ["2031-02-20", "2031-03-10"])
def test_sale_sent_as_an_update_ends_with_the_regular_price(price_on, ingest, start):
    ingest("id,title,price\nA,Bell,9\n")
    for sale in (6, 5):
        ingest(f"id,sale_price,sale_start,sale_end\nA,{sale},{start},2031-03-20\n", mode="update")

    assert [price_on(15), price_on(21)] == [5, 9]


@pytest.mark.parametrize(("update", "prices"), [("price\nA,8", [8, 8]), ("stock\nA,3", [5, 9])])
def test_new_price_calls_a_sale_off_and_new_stock_does_not(price_on, ingest, update, prices):
    ingest(SALE)
    ingest(f"id,{update}\n", mode="update")

    assert [price_on(15), price_on(21)] == prices


def test_sale_with_an_unclear_end_stops_at_the_earlier(price_on, ingest):
    report = ingest(HEAD + "A,Bell,9,5,,03/04/2031\n")

    assert "day or the month first" in report.warnings[0]["reason"]
    assert [price_on(4), price_on(5)] == [5, 9]


def test_revert_takes_back_a_sale_that_has_begun_and_resumes_the_earlier(price_on, ingest):
    ingest(SALE)
    price_on(2)
    ingest(HEAD + "A,Bell,9 USD,1,2031-03-05,2031-03-28\n")
    assert price_on(12) == 1

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert [price_on(13), price_on(21)] == [5, 9]
