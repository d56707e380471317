"""The grid, the dialogs and the lists of decisions, by keyboard."""

import pytest
from playwright.sync_api import expect

from catalog.models import Offer
from reviews.models import Decision
from tests.browser import accessibility
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.matching import Market
from tests.support.pictures import store_photo
from tests.support.web import picture


@pytest.fixture
def market(transactional_db, curator):
    market = Market()
    market.add("abcdef")
    Offer.objects.update(photo=store_photo(picture()))
    market.scores(ab=0.6, cd=0.6, ef=0.6)
    market.regroup()
    return market


@pytest.fixture
def visit(live_server, market, page):
    def go(path, name="curator"):
        page.context.clear_cookies()
        page.goto(live_server.url + path)
        sign_in(page, name, PASSWORD)

    return go


def pass_on(page, note):
    press(page, "h")
    page.keyboard.type(note)
    press(page, "Enter")
    expect(page.locator("#open-count")).to_have_text("2")


def test_grid_is_ticked_saved_despite_a_failure_and_undone(visit, page, market):
    visit("/review/match")
    press(page, "g")
    tiles, ticked = page.get_by_role("checkbox"), page.get_by_role("checkbox", checked=True)
    expect(tiles.first).to_be_focused()
    for key in ("Space", "ArrowRight", "Space"):
        page.keyboard.press(key)

    page.route("**/grid/decide*", lambda route: route.abort(), times=1)
    press(page, "s")
    expect(page.get_by_role("alert")).to_contain_text("Your ticks are kept")
    press(page, "s")
    expect(tiles).to_have_count(1)
    assert len(market.groups()) == 4

    # Undo is for the answer that failed, and only then for the one before.
    page.keyboard.press("Space")
    page.route("**/grid/decide*", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "s")
    press(page, "u")
    assert len(market.groups()) == 4

    press(page, "u")
    expect(ticked).to_have_count(2)
    assert len(market.groups()) == 6

    press(page, "z")
    expect(page.get_by_role("dialog").locator("img")).to_have_count(2)
    press(page, "s")
    press(page, "Escape")
    expect(ticked).to_have_count(2)
    assert len(market.groups()) == 6
    accessibility.check(page)


def test_no_key_answers_under_the_photos_or_the_list_of_keys(visit, page):
    visit("/review/match")
    # Before the scripts have run, a photo is a plain link.
    page.wait_for_load_state()
    page.wait_for_selector("#desk[data-state=ready]")
    dialog = page.get_by_role("dialog")

    page.locator("[data-item] img.photo").first.click()
    expect(dialog.locator("img[src$='-large.jpg']")).to_have_count(2)
    press(page, "s")
    press(page, "Escape")
    expect(dialog).to_have_count(0)

    press(page, "?")
    for meaning in ("Different", "Undo", "Pass on", "Enlarge the photos"):
        expect(dialog.get_by_text(meaning, exact=True)).to_be_visible()
    press(page, "d")
    assert not Decision.objects.exists()
    accessibility.check(page)


def test_item_passed_on_reaches_an_admins_desk_with_its_note(visit, page, admin):
    visit("/review/match")
    pass_on(page, "a slip")
    press(page, "u")
    expect(page.locator("#open-count")).to_have_text("3")
    pass_on(page, "sad kids use these")
    assert not Decision.objects.exists()

    visit("/referrals", "admin")
    accessibility.check(page)
    page.get_by_role("button", name="Open on my desk").press("Enter")
    expect(page.locator("[data-item]")).to_contain_text("sad kids use these")


def test_decision_is_undone_from_the_list_and_the_history_says_so(visit, page, market, curator):
    market.decide("ab", "same", curator)
    visit("/decisions")

    page.get_by_role("button", name="Undo").press("Enter")

    expect(page.get_by_text("Undone by curator")).to_be_visible()
    assert not market.together("a", "b")
    accessibility.check(page)
    page.goto(page.url.replace("/decisions", "/catalog/offer/history?seller=shop-b&id=b"))
    expect(page.get_by_text("curator undid the answer “Same”.").first).to_be_visible()
    accessibility.check(page)
