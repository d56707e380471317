"""An admin's first file, a rollback and a retry."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from catalog.policies.services import set_policies
from engines.versions.selectors import active_version
from feeds.uploads.services import UPLOADS_JOB
from jobs.models import Job
from jobs.runner import run_next
from tests.browser import accessibility
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.flagging import KETTLES, file_offers, filed_under
from tests.support.taxonomy import do
from tests.support.versions import version


@pytest.fixture
def visit(live_server, transactional_db, admin, page):
    def go(path):
        page.goto(live_server.url + path)
        sign_in(page, "admin", PASSWORD)

    return go


def test_admin_rolls_a_model_back_by_keyboard(visit, page):
    first, _ = version(labels=20), version(labels=30)
    visit("/models")
    expect(page.locator(".plot polyline")).to_have_count(2)

    page.get_by_role("link", name="Roll back").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Roll back to version 1?")
    accessibility.check(page)
    page.get_by_role("button", name="Roll back").press("Enter")

    expect(page.locator("#pin")).to_contain_text("Pinned at version 1")
    expect(page.locator("#version-2")).to_contain_text("Rolled back")
    assert active_version("match-decision") == first
    accessibility.check(page)


def test_retried_job_leaves_the_failures_once_it_has_run(visit, page):
    Job.objects.create(
        kind=UPLOADS_JOB, status="failed", error="Disk full", finished_at=timezone.now()
    )
    visit("/jobs")
    expect(page.locator("#failed-jobs")).to_contain_text("Disk full")

    page.get_by_role("button", name="Retry").press("Enter")
    expect(page.locator("#active-jobs")).to_contain_text("Waiting")
    accessibility.check(page)
    assert run_next(kind=UPLOADS_JOB)

    expect(page.locator("#failed-jobs")).to_have_count(0)
    expect(page.locator("#job-history")).to_contain_text("Done")


def test_overview_follows_the_first_file_into_scoring(visit, page):
    visit("/")
    page.get_by_role("link", name="Send a file").click()
    file = {"name": "offers.csv", "mimeType": "text/csv", "buffer": b"id,title\nK1,Kettle\nK2,\n"}
    page.get_by_label("Your file").set_input_files(file)
    page.get_by_label("Seller", exact=True).fill("My shop")
    page.keyboard.press("Enter")
    page.wait_for_url("**/portal/uploads/*")
    assert run_next(kind=UPLOADS_JOB)
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("main")).to_contain_text("Waiting its turn")
    assert run_next(kind=UPLOADS_JOB)

    page.get_by_role("link", name="Back to the overview").click()
    expect(page.locator("#first-steps")).to_contain_text("Upload another file")
    Job.objects.create(kind="match", status="running", stage="Scoring", done=1, total=4)

    expect(page.locator("#first-scoring progress")).to_have_attribute("value", "1")
    accessibility.check(page)


def test_a_retirement_is_reverted_by_double_clicks_that_count_once(visit, page):
    offers = file_offers(KETTLES, ["Steel kettle"])
    do("retire", category="Home")
    visit("/taxonomy")
    accessibility.check(page)

    page.get_by_role("button", name="Revert").dblclick()
    expect(page.get_by_role("row", name="No category")).to_contain_text("Steel kettle")
    page.get_by_role("button", name="Change the tree").dblclick()

    expect(page.get_by_role("status")).to_have_text(re.compile("The tree is changed"))
    assert filed_under(offers) == [KETTLES]


def test_shadow_mode_shows_on_the_overview_and_ends_only_after_a_question(visit, page):
    file_offers(KETTLES, ["Steel kettle"])
    set_policies(values={"shadow": "true"}, category="Home")
    visit("/")
    expect(page.locator("#shadow-mode")).to_contain_text("Home")
    page.goto(f"{page.url}policies")
    page.get_by_label("Target precision").fill("98%")
    page.get_by_role("button", name="Save policies").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Saved “Target precision”")
    accessibility.check(page)
    page.get_by_role("link", name="History of changes").click()

    page.get_by_role("row", name="Shadow mode").get_by_role("button").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Take “Home” live?")
    accessibility.check(page)
    page.get_by_role("button", name="Go live").click()

    expect(page.get_by_role("status")).to_contain_text("Reverted “Shadow mode”")


@pytest.mark.parametrize("language", ["English", "Português"])
def test_the_header_keeps_to_one_line_on_a_small_laptop(visit, page, settings, language):
    settings.SYNTHETIC_SAMPLE = True
    page.set_viewport_size({"width": 1280, "height": 650})
    visit("/policies")
    page.get_by_role("button", name=language).click()
    expect(page.get_by_role("button", name=language)).to_have_attribute("aria-pressed", "true")

    assert page.locator(".masthead").bounding_box()["height"] < 60
    assert page.locator(".subsections").bounding_box()["height"] < 45
