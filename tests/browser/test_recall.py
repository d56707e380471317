"""The tag network's queues by keyboard, and its graph."""

from playwright.sync_api import expect

from recall.review.asking import ask_about_edge
from recall.serving.tags import find_tag
from reviews.selectors import verdict_counts
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.recalling import Storefront


def test_keys_answer_rename_and_undo(live_server, transactional_db, curator, page, tmp_path):
    Storefront(tmp_path).stock().oddments().campers().build()
    ask_about_edge(key="glazed", other_key="gas", curator=curator)
    page.goto(f"{live_server.url}/tags/tag?key=tent")
    sign_in(page, "curator", PASSWORD)
    notice = page.locator("#notice")

    neighbour = find_tag("tent").neighbours(1)[0].tag
    page.locator(".graph").get_by_role("link", name=neighbour.name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(neighbour.name)
    page.locator(".graph").get_by_role("link", name="tent", exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("tent")

    page.get_by_role("button", name="Keep, ban or rename").click()
    press(page, "e")
    page.keyboard.type("?\n")
    expect(page.get_by_role("alert")).to_contain_text("a letter or a digit")
    expect(page.get_by_label("New name")).to_be_focused()
    press(page, "Escape")
    # Y, N, K and U are keys of the desk.
    press(page, "e")
    page.keyboard.type("bunk yurt\n")
    expect(notice).to_contain_text("Saved: Rename → ")
    assert (find_tag("tent").name, verdict_counts("tags")) == ("bunk yurt", {"rename": 1})
    press(page, "u")
    expect(page.locator(".tag-heading h2")).to_have_text("tent")
    press(page, "n")
    assert find_tag("tent").is_banned

    for tab, kind, keys, verdicts in (
        ("Related tags?", "edges", "ynsu", {"confirm": 1, "reject": 1}),
        ("Similar products?", "similar", "nuy", {"confirm": 1}),
    ):
        page.get_by_role("link", name=tab).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(tab)
        for key in keys:
            press(page, key)
        assert verdict_counts(kind) == verdicts
