"""Filters, orders, loading ahead, and answers that come late."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.categories.paths import CategoryTree, find_category
from catalog.models import Offer, Product, Seller
from recall.models import Shopper, ShopperEvent
from recall.pipeline.traffic import write_traffic
from reviews import selectors
from reviews.desk.views import desk_url
from reviews.models import Decision, ReviewItem
from reviews.services import Proposal, propose


class Tab:
    def __init__(self, curator, **filters):
        self.client = Client()
        self.client.force_login(curator)
        url = desk_url("toy", **filters)
        self.query = url.partition("?")[2]
        self.page = self.client.get(url)

    @property
    def fruit(self):
        return fruit_in(self.page)

    def post(self, path, **form):
        url = f"/review/toy/{path}?{self.query}"
        return self.client.post(url, form, headers={"HX-Request": "true"})

    def answer(self, page=None, **form):
        shown = (page or self.page).context
        form = {"verdict": "ripe", "seen": shown["seen"]} | form
        self.page = self.post(f"items/{shown['item'].pk}/decide", **form)

    def undo(self):
        self.page = self.post(f"decisions/{self.page.context['last_decision'].pk}/undo")

    def look_ahead(self):
        return fruit_in(self.post("ahead", shown=self.page.context["item"].pk))

    def work_through(self):
        fruits = []
        while self.fruit:
            fruits.append(self.fruit)
            self.answer()
        return fruits


@pytest.fixture
def as_curator(client, curator):
    client.force_login(curator)
    return client


def fruit_in(page):
    found = re.search("Is the (.*) ripe", page.text)
    return found and found[1]


def offer_of(name):
    seller, _ = Seller.objects.get_or_create(name=name)
    product = Product.objects.create()
    return Offer.objects.create(seller=seller, external_id=product.public_id, product=product).pk


@pytest.fixture
def stall(toy, db):
    toy.reasons = [("soft", "Soft")]
    CategoryTree().add(["Fruit > Stone", "Fruitcake"])
    fruit, stone, cake = (find_category(p).pk for p in ("Fruit", "Fruit > Stone", "Fruitcake"))
    proposals = [
        Proposal("fig", 1, 0.2, fruit, offers=(offer_of("Hill"), offer_of("Dale"))),
        Proposal("plum", 2, 0.5, stone, {"blind": False}, (offer_of("Dale"),), "soft"),
        Proposal("date", 3, 0.5, cake, {"blind": True}, (offer_of("Hill"),)),
        Proposal("kiwi", 4, 0.9),
    ]
    propose(kind="toy", proposals=proposals)
    return {item.key: item for item in ReviewItem.objects.all()}


def test_category_filter_takes_in_those_below_it(stall, ana):
    assert Tab(ana, category=stall["fig"].category_id).work_through() == ["plum", "fig"]


def test_seller_filter_looks_at_both_offers(stall, ana):
    assert Tab(ana, seller=Seller.objects.get(name="Dale").pk).work_through() == ["plum", "fig"]


@pytest.mark.parametrize(
    ("filters", "fruits"),
    [
        ({}, ["kiwi", "date", "plum", "fig"]),
        ({"order": "oldest"}, ["fig", "plum", "date", "kiwi"]),
        ({"reason": "soft"}, ["plum"]),
        ({"min_score": 50, "max_score": 20}, ["plum", "fig"]),
        ({"min_score": 0}, ["kiwi", "plum", "fig"]),
    ],
)
def test_url_chooses_and_orders_and_no_range_holds_a_blind_item(stall, ana, filters, fruits):
    assert Tab(ana, **filters).work_through() == fruits


def test_shoppers_events_order_open_items_and_later_ones(stall, ana):
    shopper = Shopper.objects.create(name="Sam")
    offers = [stall["fig"].second_offer_id] * 2 + [stall["plum"].first_offer_id]
    for at, offer in enumerate(offers):
        ShopperEvent.objects.create(shopper=shopper, offer_id=offer, action="view", at=at)

    write_traffic()
    propose(kind="toy", proposals=[Proposal("lime", 0, 0, offers=tuple(offers[1:]))])

    assert Tab(ana, order="traffic").work_through() == ["lime", "fig", "plum", "kiwi", "date"]


def test_departments_keep_a_curator_to_their_categories_and_to_items_with_none(stall, ana):
    ana.departments = [stall["fig"].category_id]
    ana.save()
    tab = Tab(ana)

    assert tab.work_through() == ["kiwi", "plum", "fig"]
    assert "Your departments are clear" in tab.page.text


def test_unreadable_filters_are_named_and_left_out(stall, as_curator):
    page = as_curator.get(f"/review/toy?category={10**30}&seller=%00&order=x&reason=soft")

    assert "left out: Order, Category, Seller." in page.text
    assert fruit_in(page) == "plum"


def test_other_filters_free_what_was_held(stall, ana, ben):
    Tab(ana).look_ahead()

    assert (Tab(ana, order="oldest").fruit, Tab(ben).fruit) == ("fig", "kiwi")


def test_filter_tells_what_others_hold_from_what_is_finished(stall, ana, ben):
    first = Tab(ana, reason="soft")
    assert "Other curators hold the rest" in Tab(ben, reason="soft").page.text

    first.answer()
    assert "Nothing is open within these filters" in Tab(ben, reason="soft").page.text


def test_undone_item_waits_for_a_desk_whose_filters_it_is_within(stall, ana):
    Tab(ana).answer()
    tab = Tab(ana, reason="soft")

    tab.undo()

    assert (tab.fruit, Tab(ana).fruit) == ("plum", "kiwi")


def test_item_loaded_ahead_is_held_and_comes_next_even_after_a_reordering(ask, ana, ben):
    ask("fig", "plum", "pear")
    tab = Tab(ana)
    assert (tab.look_ahead(), tab.look_ahead(), Tab(ben).fruit) == ("plum", "plum", "pear")

    ask("kiwi", "plum", "fig")
    assert Tab(ana).fruit == "fig"
    tab.answer()

    assert tab.fruit == "plum"


def test_renewing_keeps_an_item_and_tells_when_it_is_lost(ask, ana, ben):
    [fig] = ask("fig")
    tab = Tab(ana)
    ReviewItem.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert (tab.post("renew", shown=fig.pk).text, Tab(ben).fruit) == ("", None)

    ReviewItem.objects.update(leased_until=timezone.now() - timedelta(seconds=1))

    assert Tab(ben).fruit == "fig"
    assert "taken by someone else" in tab.post("renew", shown=fig.pk).text


def test_answer_sent_again_after_its_undo_decides_nothing(ask, ana):
    ask("fig", "plum")
    tab = Tab(ana)
    first = tab.page
    tab.answer()
    tab.undo()

    tab.answer(first)

    assert (tab.fruit, selectors.standing_decisions("toy").count()) == ("fig", 0)
    assert "that answer undone" in tab.page.text


def test_item_whose_offer_changed_is_shown_again_and_can_then_be_answered(stall, ana):
    tab = Tab(ana, order="oldest")
    Offer.objects.filter(pk=stall["fig"].second_offer_id).update(revision=F("revision") + 1)

    tab.answer()
    assert (tab.fruit, Decision.objects.count()) == ("fig", 0)
    assert "An offer changed" in tab.page.text

    tab.answer()
    assert Decision.objects.get().item.key == "fig"


@pytest.mark.parametrize(("form", "status"), [({"curator": "0"}, 401), ({"seen": "1:x"}, 409)])
def test_answer_of_someone_else_or_with_a_broken_stamp_is_refused(ask, ana, form, status):
    ask("fig")
    tab = Tab(ana)

    tab.answer(**form)

    assert (tab.page.status_code, Decision.objects.count()) == (status, 0)


def test_review_leads_to_appeals_while_one_waits(ask, as_curator):
    assert "Appeals are waiting" not in as_curator.get("/review/toy").text
    propose(kind="appeals", proposals=[Proposal("1", 0, 0)])

    page = as_curator.get("/review/toy")

    assert "Appeals are waiting" in page.text
    assert re.search(r'href="/review/appeals"[^>]*>Review<', page.text)


def test_long_queue_is_not_counted_to_its_end_and_takes_few_queries(toy, ana):
    propose(kind="toy", proposals=[Proposal(str(n), n, 0.5) for n in range(1200)])
    tab = Tab(ana)

    with CaptureQueriesContext(connection) as queries:
        tab.answer()

    assert 'id="open-count">999+<' in tab.page.text
    assert len(queries) <= 45


@pytest.mark.parametrize("action", ["skip", "pass"])
def test_tab_of_someone_else_neither_skips_nor_passes_on(ask, ana, action):
    ask("fig")
    tab = Tab(ana)

    page = tab.post(f"items/{tab.page.context['item'].pk}/{action}", curator="0", note="Is it?")

    assert (page.status_code, selectors.last_step("toy", ana)) == (401, None)
