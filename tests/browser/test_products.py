"""Merging, splitting, titling, and replacing what was decided before."""

from django.urls import reverse
from playwright.sync_api import expect

from reviews.services import undo_decision
from tests.browser import accessibility
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.matching import Market


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_curator_replaces_merges_titles_and_splits(
    live_server, transactional_db, curator, admin, page
):
    market = Market()
    market.add("abcd")
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    market.scores(ac=0.5, bc=0.5)
    market.regroup()
    market.decide("bc", "different", admin)
    undo_decision(decision_id=market.decide("ac", "different", curator).pk, curator=curator)
    market.scores(ab=0.99)
    market.regroup()

    page.goto(f"{live_server.url}/review/match")
    sign_in(page, "curator", PASSWORD)
    expect(page.locator(".pair-members")).to_contain_text("Offer b")
    expect(page.locator(".earlier")).to_contain_text(admin.username)
    accessibility.check(page)
    press(page, "x")
    expect(page.locator("[data-empty]")).to_be_visible()
    assert market.groups() == ["abc", "d"]

    page.goto(live_server.url + reverse("product", query={"id": market.product_ids()["a"]}))
    click(page, "Merge with…", "link")
    page.get_by_role("searchbox").fill("offer d")
    page.keyboard.press("Enter")
    click(page, "Compare", "link")
    expect(page.get_by_role("heading", name="Merge these two products?")).to_be_visible()
    accessibility.check(page)
    click(page, "Merge")
    expect(page.locator("#offer-count")).to_have_text("4 offers from 4 sellers")

    click(page, "Record", "link")
    page.get_by_text("3 other values").click()
    page.get_by_role("textbox", name="Title").fill("Steel kettle")
    accessibility.check(page)
    click(page, "Save")
    click(page, "← Steel kettle", "link")
    expect(page.get_by_role("heading", level=1)).to_have_text("Steel kettle")

    page.get_by_label("Split off c from shop-c").check()
    click(page, "Split off together")
    expect(page.locator(".earlier")).to_contain_text("Same · curator")
    accessibility.check(page)
    click(page, "Replace and split")
    expect(page.locator("#offer-count")).to_have_text("3 offers from 3 sellers")
    assert market.groups() == ["abd", "c"]

    click(page, "Undo")
    expect(page.locator("#offer-count")).to_have_text("4 offers from 4 sellers")
    accessibility.check(page)

    market.add("e")
    click(page, "Variants", "link")
    page.get_by_role("searchbox").fill("offer e")
    page.keyboard.press("Enter")
    click(page, "A variant of it")
    expect(page.get_by_role("heading", name="2 products in this family")).to_be_visible()
    accessibility.check(page)
    click(page, "← Steel kettle", "link")
    accessibility.check(page)
    page.get_by_role("navigation", name="Variants").get_by_role("link", name="Offer e").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Offer e")
