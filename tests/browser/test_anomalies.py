"""The anomalies queue by keyboard."""

from playwright.sync_api import expect

from anomalies.models import Ruling
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.flagging import KETTLES, LAMPS, PHONES, filed_under, flood, sound_catalog, stray


def test_keys_move_search_settle_a_flood_and_undo(live_server, transactional_db, curator, page):
    sound_catalog()
    lamp = stray("Desk light", 0.95, suggested=(LAMPS, PHONES))
    phones = flood(7)
    page.goto(f"{live_server.url}/review/anomalies")
    sign_in(page, "curator", PASSWORD)
    subject, notice = page.locator(".subject h2"), page.locator("#notice")

    press(page, "2")
    assert filed_under([lamp]) == [PHONES]
    # A search begun before the next offer arrives keeps the keys.
    page.evaluate("""() => ["u", "/"].forEach((key) => document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key, bubbles: true })))""")
    expect(notice).to_have_text("Undone: Move → Tech > Phones · “Desk light”")
    expect(page.get_by_label("Search the categories")).to_be_focused()
    press(page, "Escape")
    expect(subject).to_have_text("Desk light")
    assert filed_under([lamp]) == [KETTLES]

    # The e and the p are keys of the desk, and Enter does not wait for the results.
    press(page, "/")
    page.keyboard.type("home lamp\n")
    expect(notice).to_have_text("Saved: Move → Home > Lamps · “Desk light”")
    assert list(Ruling.objects.values_list("finding", "category__path")) == [("move", LAMPS)]

    for key in ("ArrowRight", "ArrowRight", "Space"):
        press(page, key)
    expect(page.locator("[data-ticked]")).to_have_text("6")
    press(page, "1")
    expect(notice).to_have_text("Saved: Move → Tech > Phones · “Stray phone 0” and 5 more")
    expect(subject).to_have_text("Stray phone 1")
    assert filed_under(phones) == [PHONES, KETTLES, *[PHONES] * 5]

    press(page, "u")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(7)
    assert filed_under([lamp, *phones]) == [LAMPS, *[KETTLES] * 7]

    press(page, "a")
    press(page, "b")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is ticked")
