"""An admin moves a threshold, sees what it would do, saves it and reverts it."""

from playwright.sync_api import expect

from tests.browser import accessibility
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.matching import Market
from tests.support.previewing import apply_policies, matching_changes, matching_state


def shown(page):
    expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")
    tiles = page.locator("#figures > div").all()
    return {tile.get_attribute("id"): int(tile.locator("strong").inner_text()) for tile in tiles}


def test_saving_does_what_the_slider_previewed_and_can_be_reverted(
    live_server, transactional_db, admin, page
):
    market = Market()
    market.add("abcdef")
    market.scores(ab=0.95, cd=0.885, ef=0.5)
    market.set(merge_at=0.9)
    apply_policies(market)
    before = matching_state()
    page.goto(f"{live_server.url}/thresholds")
    sign_in(page, "admin", PASSWORD)
    slider = page.get_by_role("slider", name="Merge without review from")
    box = page.get_by_role("textbox", name="Merge without review from")

    slider.press("ArrowLeft")
    slider.press("ArrowLeft")

    expect(box).to_have_value("88%")
    foreseen = shown(page)
    assert foreseen == {"merged": 2, "apart": 0, "queued": 0, "unqueued": 1}
    expect(page.locator("#merged-examples")).to_contain_text("Offer c")
    accessibility.check(page)

    page.route("**/thresholds/preview*", lambda route: route.abort(), times=1)
    box.fill("0.99")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(slider).to_have_attribute("aria-valuetext", "99%")
    box.fill("0.88")
    box.press("Enter")
    assert shown(page) == foreseen

    page.get_by_role("button", name="Save thresholds").click()
    expect(page.get_by_text("Saved “Merge without review from”")).to_be_visible()
    shown(page)
    apply_policies(market)
    assert matching_changes(before) == foreseen

    page.get_by_role("button", name="Revert").first.click()
    expect(page.get_by_text("Reverted “Merge without review from”")).to_be_visible()
    apply_policies(market)
    assert matching_state() == before
    accessibility.check(page)
