from django.utils import timezone
from playwright.sync_api import expect

from catalog.policies.services import set_policies
from jobs.runner import run_next
from reviews import registry
from reviews.apps import BULK_UNDO_JOB
from reviews.selectors import standing_decisions
from tests.browser import accessibility
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.toy_queue import ToyQueue, open_items


def test_new_curator_is_checked_blind_overruled_and_withdrawn(
    live_server, transactional_db, admin, page, monkeypatch
):
    monkeypatch.setitem(registry._queues, "toy", ToyQueue())
    set_policies(values={"second_review_share": "1"})
    open_items("fig", "plum")
    page.goto(f"{live_server.url}/people")
    sign_in(page, "admin", PASSWORD)
    accessibility.check(page)
    page.get_by_label("Username").fill("nina")
    page.keyboard.press("Enter")
    password = page.get_by_label("Copy it now").input_value()

    nina = page.context.browser.new_page()
    nina.goto(f"{live_server.url}/review/toy")
    sign_in(nina, "nina", password)
    for key in "yy":
        press(nina, key)
    expect(nina.locator("[data-empty=done]")).to_be_visible()
    nina.close()

    page.goto(f"{live_server.url}/review/toy")
    expect(page.locator("[data-item]")).to_contain_text("Is the fig ripe?")
    for key in "ny":
        press(page, key)
    expect(page.locator("[data-empty=done]")).to_be_visible()
    page.goto(f"{live_server.url}/disagreements")
    expect(page.get_by_role("row", name="Overall")).to_contain_text("50%")
    accessibility.check(page)
    page.get_by_role("button", name="Replace it by the second").click()
    expect(page.get_by_text("No disagreement waits")).to_be_visible()

    page.goto(f"{live_server.url}/people")
    page.get_by_role("link", name="nina").click()
    page.get_by_label("From the start of").fill(timezone.localdate().isoformat())
    accessibility.check(page)
    page.get_by_role("button", name="Count them").click()
    page.get_by_role("button", name="Undo 1 decision").click()
    expect(page.get_by_text("Undone: 0 of 1")).to_be_visible()
    assert run_next(kind=BULK_UNDO_JOB)
    expect(page.get_by_text("Undone: 1 of 1")).to_be_visible()
    assert list(standing_decisions("toy").values_list("item__key", "verdict")) == [("fig", "green")]
    accessibility.check(page)
