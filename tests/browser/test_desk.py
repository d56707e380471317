"""The review page's keys and failures, on a toy queue."""

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from access.models import User
from reviews import registry
from reviews.models import Decision, ReviewItem
from reviews.selectors import standing_decisions
from reviews.services import withdraw
from tests.browser import accessibility
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.toy_queue import ToyQueue, open_items


@pytest.fixture
def toy(monkeypatch):
    queue = ToyQueue()
    monkeypatch.setitem(registry._queues, queue.kind, queue)
    return queue


@pytest.fixture
def desk(live_server, transactional_db, curator, toy, page):
    open_items("fig", "plum", "pear")
    page.goto(f"{live_server.url}/review/toy")
    sign_in(page, "curator", PASSWORD)
    expect_loaded_ahead(page)
    return page


def expect_loaded_ahead(page):
    expect(page.locator("#desk[data-state=ready][data-ahead]")).to_be_attached()


def answers():
    return list(Decision.objects.order_by("pk").values_list("item__key", "verdict"))


def expect_on_screen(page, fruit):
    """With no save under way."""
    item = page.locator("#desk:not([data-state=saving]) [data-item]")
    expect(item).to_have_text(f"Is the {fruit} ripe?")


def expect_failure(page, reason):
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")
    expect(page.get_by_role("alert")).to_contain_text(reason)
    expect_on_screen(page, "fig")


def test_keys_work_through_the_queue_without_a_page_load_or_a_moving_button(desk):
    loads = []
    desk.on("load", loads.append)
    undo = desk.get_by_role("button", name="Undo")
    place = undo.bounding_box()

    for key, fruit in [("y", "plum"), ("k", "pear"), ("N", "plum"), ("u", "pear")]:
        press(desk, key)
        expect_on_screen(desk, fruit)
        assert undo.bounding_box() == place

    assert answers() == [("fig", "ripe"), ("pear", "green"), ("pear", "undone")]
    assert not loads


def test_held_key_decides_one_item(desk):
    for _ in range(3):
        desk.keyboard.down("y")
        expect(desk.locator("#desk[data-state=ready]")).to_be_attached()

    assert answers() == [("fig", "ripe")]


def test_fast_typing_never_decides_an_unseen_item(desk):
    desk.clock.install(time=0)
    desk.clock.pause_at(3600)
    desk.keyboard.type("yyn")
    expect_on_screen(desk, "plum")

    for _ in range(10):
        desk.keyboard.press("y")
        desk.clock.run_for(100)
    desk.clock.run_for(1000)
    desk.keyboard.press("n")

    expect_on_screen(desk, "pear")
    assert answers() == [("fig", "ripe"), ("plum", "green")]


def test_server_error_is_shown_and_the_answer_can_be_retried(desk, toy, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(toy, "apply", lambda decisions: 1 / 0)
        press(desk, "y")
    expect_failure(desk, "error 500")
    assert answers() == []

    desk.get_by_role("button", name="Retry").click()

    expect_on_screen(desk, "plum")
    expect(desk.get_by_role("alert")).to_be_hidden()
    assert answers() == [("fig", "ripe")]


def test_retry_after_a_lost_reply_records_once(desk):
    def lose_reply(route):
        route.fetch()
        route.abort()

    desk.route("**/decide", lose_reply, times=1)
    press(desk, "y")
    expect_failure(desk, "could not be reached")

    press(desk, "r")

    expect_on_screen(desk, "plum")
    assert answers() == [("fig", "ripe")]


@pytest.mark.parametrize("arrived", [True, False])
def test_undo_after_not_saved_is_for_the_unsaved_answer(desk, arrived):
    def fail(route):
        if arrived:
            route.fetch()
        route.abort()

    press(desk, "y")
    desk.route("**/decide", fail, times=1)
    press(desk, "n")
    expect(desk.get_by_role("alert")).to_contain_text("Not saved.")

    press(desk, "u")
    expect(desk.locator("#notice")).to_contain_text("“plum”")
    desk.reload()

    expect_loaded_ahead(desk)
    expect_on_screen(desk, "plum")
    assert [each.item.key for each in standing_decisions("toy")] == ["fig"]


def test_answer_survives_an_expired_sign_in(desk):
    Session.objects.all().delete()
    press(desk, "n")
    expect_failure(desk, "sign-in has expired")

    with desk.context.expect_page() as opened:
        desk.get_by_role("link", name="Sign in").click()
    sign_in(opened.value, "curator", PASSWORD)
    opened.value.close()
    press(desk, "r")

    expect_on_screen(desk, "plum")
    assert answers() == [("fig", "green")]


def test_empty_queue_fills_by_itself_and_a_refusal_gives_its_reason(desk):
    for key in "yyy":
        press(desk, key)
    expect(desk.get_by_role("heading", name="The queue is clear")).to_be_visible()

    open_items("stone")
    expect_on_screen(desk, "stone")
    press(desk, "y")

    expect(desk.get_by_role("alert")).to_contain_text("A stone is no fruit.")
    expect_on_screen(desk, "stone")


def hold_back_answer(page):
    """Answers yes, and returns the request, which has not left the browser."""
    held = []
    page.route("**/decide", lambda route: held.append(route), times=1)
    with page.expect_request("**/decide"):
        page.keyboard.press("y")
    expect(page.locator("[data-item]")).to_have_text("Is the plum ripe?")
    while not held:
        page.wait_for_timeout(10)
    return held[0]


def test_next_item_shows_before_the_save_and_is_never_decided_blind(desk):
    save = hold_back_answer(desk)
    desk.keyboard.press("n")
    withdraw(kind="toy", keys=["plum"])

    save.continue_()

    expect_on_screen(desk, "pear")
    expect(desk.locator("[data-warning]")).to_contain_text("settled or taken meanwhile")
    assert answers() == [("fig", "ripe")]


def test_undo_pressed_during_a_save_takes_that_answer_back(desk):
    save = hold_back_answer(desk)
    desk.keyboard.press("u")

    save.continue_()

    expect(desk.locator("#notice")).to_contain_text("Undone")
    expect_on_screen(desk, "fig")
    assert answers() == [("fig", "ripe"), ("fig", "undone")]


def test_unsent_answer_survives_a_reload_and_is_sent_once(desk):
    hold_back_answer(desk).abort()
    expect_failure(desk, "could not be reached")
    accessibility.check(desk)

    desk.reload()
    expect_on_screen(desk, "plum")
    press(desk, "u")
    desk.reload()

    expect_loaded_ahead(desk)
    expect_on_screen(desk, "fig")
    assert answers() == [("fig", "ripe"), ("fig", "undone")]


def test_two_curators_share_the_queue_and_an_open_tab_keeps_its_items(desk, live_server):
    User.objects.create_user("ben", PASSWORD)
    desk.clock.install()
    desk.reload()
    expect_loaded_ahead(desk)
    ReviewItem.objects.exclude(leased_to=None).update(leased_until=timezone.now())
    with desk.expect_response("**/renew"):
        desk.clock.fast_forward(60_000)
    other = desk.context.browser.new_page()
    other.goto(f"{live_server.url}/review/toy")
    sign_in(other, "ben", PASSWORD)

    press(other, "n")
    expect(other.get_by_role("heading", name="Other curators hold the rest")).to_be_visible()
    press(desk, "y")
    press(desk, "y")

    expect(other.get_by_role("heading", name="The queue is clear")).to_be_visible()
    assert answers() == [("pear", "green"), ("fig", "ripe"), ("plum", "ripe")]


def test_filters_are_set_by_keyboard_and_hold_through_answers_skips_and_undo(desk):
    open_items("kiwi", "pear", "plum", "fig")
    ReviewItem.objects.filter(key="fig").update(score=0.1)

    for key in ("o", "O", "Tab", "4", "0"):
        desk.keyboard.press(key)
    with desk.expect_navigation(url="**/review/toy?order=oldest&min_score=40"):
        desk.keyboard.press("Enter")

    expect_on_screen(desk, "plum")
    for key, fruit in [("y", "pear"), ("k", "kiwi"), ("u", "pear"), ("n", "kiwi")]:
        press(desk, key)
        expect_on_screen(desk, fruit)
    expect(desk.get_by_label("Lowest score")).to_have_value("40")
    press(desk, "y")
    expect(desk.get_by_text("Nothing is open within these filters").first).to_be_visible()
    accessibility.check(desk)
