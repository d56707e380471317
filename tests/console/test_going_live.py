import csv
import io
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.categories.paths import find_category
from catalog.products.membership import Cause, apply_groups, assign_ids, memberships
from catalog.taxonomy.category_names import map_name
from console.going_live.departments import departments, switch
from console.going_live.table import Line, difference_table
from console.models import ShadowReport
from console.names import LABELS, REPORT_JOB
from feeds.importing.withdrawals import withdraw_offers
from jobs.runner import run_next
from publishing.differences import Difference
from publishing.models import ChangeType
from tests.support.matching import Market
from tests.support.mirroring import Mirror


class Desk:
    """An admin on the page of one department."""

    def __init__(self, client, path):
        self.client = client
        self.query = {"category": find_category(path).pk} if path else {}

    def page(self):
        return self.client.get("/going-live/department", self.query)

    def report(self):
        self.client.post("/going-live/department", query_params=self.query)
        assert run_next(kind=REPORT_JOB)
        return self.page()

    def download(self):
        pieces = self.client.get("/going-live/differences", self.query).streaming_content
        return list(csv.DictReader(io.StringIO(b"".join(pieces).decode("utf-8-sig"))))

    def switch(self, mode):
        self.client.post("/going-live/switch", {"mode": mode}, query_params=self.query)


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcdef", price="10", product_type="Books > Fiction")
    market.add("x", price="10", product_type="Toys")
    market.set(merge_at=0.9)
    return market


@pytest.fixture
def books(market, client, admin):
    client.force_login(admin)
    return Desk(client, "Books")


def counts(findings):
    return {each["kind"]: each["count"] for each in findings}


def modes():
    return {str(each.category or ""): each.state for each in departments()}


def test_feed_is_silent_in_shadow_and_going_live_emits_exactly_the_report(market, books):
    market.scores(ef=0.99)
    market.regroup()
    mirror = Mirror()
    mirror.catch_up()
    Desk(books.client, None).switch("shadow")
    published = dict(mirror.products)

    market.add("n", price="7", product_type="Books")
    market.add("c", price="4", title="Another title", product_type="Books > Poetry")
    market.add("x", price="3", product_type="Toys")
    withdraw_offers(seller_id=market.offer("d").seller_id, ids=["d"])
    market.scores(ab=0.99)
    market.label(("ef", 0))
    market.regroup()
    assert mirror.catch_up() == []
    report, rows = books.report().context["report"].metrics, books.download()
    assert mirror.catch_up() == []

    books.switch("live")
    changes = mirror.catch_up()

    def as_row(change):
        product = change["product"]
        details = {name: change[name] for name in ("offers", "products") if change.get(name)}
        told = Difference(
            change["type"], product, published.get(product), change["record"], details, 0, None
        )
        return tuple(cell or "" for cell in Line(told, None).row()[:8])

    assert sorted(map(as_row, changes)) == sorted(tuple(row.values())[:8] for row in rows)
    assert Counter(change["type"] for change in changes) == counts(report["changes"])
    assert counts(report["changes"]).keys() >= {
        *("product.created", "product.merged", "product.split", "product.redirected"),
        *("offers.withdrawn", "category.changed", "title.changed", "best_offer.changed"),
    }
    [title] = [row for row in rows if row["type"] == "title.changed"]
    assert (title["before"], title["after"]) == ("Offer c", "Another title")
    assert mirror.product_of("x") == published[market.product_ids()["x"]]


def test_report_says_how_products_depart_from_the_marketplaces_own(market, books):
    switch(category=None, shadow=True)
    market.add("ghijk", product_type="Books > Fiction")
    market.add("l", product_type="Books > Poetry")
    market.adopt(a="M1", b="M2", c="M3", d="M3", e="M4", i="M5", j="M5")
    groups = [market.keys(group) for group in ("ab", "ef", "gh")]
    apply_groups(groups=groups, cause=Cause("decision", "test"))
    parts = [market.keys("c"), market.keys("d")]
    assign_ids(groups=parts, members=memberships(market.keys("cd")), cause=Cause("decision", ""))
    poetry = find_category("Books > Poetry")
    map_name(seller=market.offer("k").seller, name="Books > Fiction", category=poetry)

    page = books.report()

    metrics = page.context["report"].metrics
    assert counts(metrics["changes"]) == {"product.created": 8, "product.redirected": 1}
    assert counts(metrics["departures"]) == {
        "joined": 1,
        "parted": 2,
        "enlarged": 1,
        "grouped": 1,
        "refiled": 1,
    }
    assert (metrics["as_sent"], metrics["departing"]) == (2, 6)
    rows = {row["product"]: row for row in books.download()}
    assert (rows["M1"]["against_sent"], rows["M1"]["sent_products"]) == ("joined", "M1|M2")
    assert (rows["M2"]["after"], rows["M5"]["against_sent"]) == ("→ M1", "")
    refiled = rows[market.product_ids()["k"]]
    assert (refiled["sent_categories"], refiled["category"]) == ("Books > Fiction", poetry.path)
    assert "Several of your products, made one" in page.text


def test_a_switch_covers_all_that_is_below_its_category(market):
    switch(category=find_category("Books > Fiction"), shadow=True)
    assert modes() == {"": "mixed", "Books": "mixed", "Books > Fiction": "shadow", "Toys": "live"}
    assert len(list(difference_table(find_category("Books"))[1])) == 6
    assert list(difference_table(find_category("Toys"))[1]) == []

    assert switch(category=find_category("Books"), shadow=False)
    assert modes() == {"": "live", "Books": "live", "Toys": "live"}
    assert not switch(category=None, shadow=False)


def test_page_warns_before_shadow_and_when_its_report_is_behind(market, books):
    assert "new prices, stock and withdrawals do not reach it" in books.page().text
    books.switch("shadow")
    assert "has changed since" not in books.report().text

    market.add("a", price="3", product_type="Books > Fiction")
    assert "has changed since" in books.page().text


def test_reports_leave_no_files_behind(books, settings, django_capture_on_commit_callbacks):
    books.switch("shadow")
    for _ in range(2):
        with django_capture_on_commit_callbacks(execute=True):
            books.report()
    assert len(list(settings.MEDIA_ROOT.glob("shadow-reports/*"))) == 1

    with django_capture_on_commit_callbacks(execute=True):
        books.switch("live")
    assert not ShadowReport.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("shadow-reports/*"))


def test_sellers_text_stays_text_in_the_report(market, books):
    books.switch("shadow")
    market.add("n", title="=1+1 <b>bold</b>", product_type="Books")
    market.label(("an", 1))
    market.add("m", title="=1+1", product_type="Books")
    assert "=1+1 &lt;b&gt;bold" in books.report().text
    assert "'=1+1" in [row["title"] for row in books.download()]


def test_pages_read_no_more_for_a_larger_catalog(market, books):
    def queries():
        books.report()
        with CaptureQueriesContext(connection) as made:
            books.page()
            books.client.get("/going-live")
        return len(made)

    books.switch("shadow")
    few = queries()
    for name in "mnopq":
        market.add(name, product_type=f"Department {name}")
    assert queries() == few


def test_every_type_of_change_has_a_label():
    assert set(ChangeType.values) <= LABELS.keys()
