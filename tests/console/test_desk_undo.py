"""What U reaches on the desk, and what the desk says it did."""

from importlib import import_module

import pytest
from django.apps import apps

from anomalies.review.rulings import set_reference
from catalog.categories.paths import find_category
from matcher.review.answers.arranging import Arrangement, split_offers
from reviews.models import Decision
from reviews.selectors import standing_decisions
from tests.support.desk import Desk
from tests.support.flagging import LAMPS, assess, file_offers, sound_catalog, stray
from tests.support.gridding import Grid
from tests.support.matching import Market


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcdef")
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    market.scores(ab=0.5, cd=0.7, ef=0.99)
    market.regroup()
    return market


def split_off(market, name, curator):
    offer = market.offer(name)
    chosen = {"product": offer.product_id, "leaving": [offer.pk], "singly": False}
    split_offers(**chosen, curator=curator, seal=Arrangement.split(**chosen).seal)


def test_undo_on_the_desk_leaves_a_split_by_hand_alone(market, curator):
    Desk(curator).answer("same")
    split_off(market, "f", curator)
    desk = Desk(curator)

    desk.undo()

    assert desk.notice == "Undone: Same · “Offer a” ↔ “Offer b”"
    assert desk.undo() is None
    assert market.groups() == list("abcdef")


def test_upgrade_tells_the_desks_answers_from_splits_and_files(market, curator):
    first, second, *_ = market.asked()
    Desk(curator).answer("same")
    split_off(market, "f", curator)
    market.label((second, 1))
    Decision.objects.update(at_desk=False)

    import_module("reviews.migrations.0003_desk").mark_answers_given_at_the_desk(apps, None)

    assert Decision.objects.get(at_desk=True).item == market.item(first)


def test_undo_on_the_desk_leaves_a_reference_made_on_a_categorys_page_alone(db, curator):
    [lamp] = file_offers(LAMPS, ["Lamp"])
    set_reference(offer_id=lamp.pk, curator=curator, on=True)

    assert Desk(curator, "anomalies").undo() is None


def test_undone_item_is_never_shown_outside_the_filters(market, curator):
    Desk(curator).answer("same")
    desk = Desk(curator, seller=market.offer("c").seller_id)

    desk.undo()

    assert "outside these filters" in desk.notice
    assert not market.together("a", "b")
    assert desk.item == market.item("cd")
    assert Desk(curator).item == market.item("ab")


def test_grid_shows_no_undone_tile_outside_its_filters(market, curator):
    Desk(curator).answer("same")
    grid = Grid(curator, "match", seller=market.offer("c").seller_id)

    grid.undo()

    assert grid.items == [market.item("cd")]


@pytest.mark.parametrize("arrives", ["before", "after", "never"])
def test_unsaved_answer_is_undone_whenever_it_arrives(market, curator, arrives):
    desk = Desk(curator)
    desk.answer("same")
    send, seen = desk.prepared(verdict="same"), desk.page.context["seen"]

    if arrives == "before":
        send()
    for _ in range(2):
        desk.send(desk.url("undo-unsaved"), seen=seen)
    if arrives == "after":
        send()

    assert market.groups() == ["ab", "c", "d", "ef"]
    desk.answer("same")
    assert market.together("c", "d")


def test_skip_after_a_lost_reply_tells_of_the_answer_that_stands(market, curator):
    desk = Desk(curator)
    skip = desk.url("skip", desk.item.pk)
    desk.answer("same")

    desk.send(skip)

    assert desk.notice == "Saved: Same · “Offer a” ↔ “Offer b”"


def test_undo_after_a_late_answer_spares_the_one_before(market, curator, admin):
    desk = Desk(curator)
    desk.answer("same")
    market.decide("cd", "different", admin)
    desk.answer("same")

    desk.undo()
    assert standing_decisions("match").count() == 2
    desk.undo()
    assert not market.together("a", "b")


def test_notices_name_the_offer_and_the_category(db, curator):
    sound_catalog()
    stray("Desk light")
    desk = Desk(curator, "anomalies")

    desk.answer("move", category=find_category(LAMPS).pk)
    assert desk.notice == "Saved: Move → Home > Lamps · “Desk light”"
    desk.undo()
    assert desk.notice == "Undone: Move → Home > Lamps · “Desk light”"
    desk.send(desk.url("skip", desk.item.pk))
    assert desk.notice == "Skipped until the rest is done: “Desk light”"


def test_price_flag_states_the_usual_price_beside_its_products_other_prices(db, curator, group):
    [dear] = file_offers(LAMPS, ["Lamp"], price="2450")
    others = [file_offers(LAMPS, [f"Lamp {p}"], price=p)[0] for p in ("23.10", "25.90")]
    group([dear, *others])
    assess(dear, 0.9, reason="price", price_factor=100, price_against_product=True)

    page = Desk(curator, "anomalies").page

    assert all(price in page.text for price in ("<strong>24.50</strong>", "23.10", "25.90"))
