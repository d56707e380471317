"""The whole way, through a real server and worker: upload, review, undo, retrain, set a policy."""

import csv
import io
import re
from collections import Counter

import pytest
import requests
from playwright.sync_api import expect

from engines.versions.gate import FEWEST_ANSWERS
from sortiment.demo.sample.market import COLUMNS, marketplace
from tests.browser.steps import press, sign_in

# The demo's tests take the same way on SQLite.
pytestmark = [pytest.mark.journey, pytest.mark.once, pytest.mark.usefixtures("chromium")]

SELLERS = 5
ANSWERS = FEWEST_ANSWERS
TRAINING_MS = 600_000


def upload_sample(installation, market):
    """Send the largest sellers' offers, each under its own key. Returns how many were sent."""
    largest = dict(Counter(row["seller"] for row in market.offers).most_common(SELLERS))
    keys = {seller: installation.cli("key", seller).stdout.strip() for seller in largest}
    for seller, key in keys.items():
        file = io.StringIO()
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(row for row in market.offers if row["seller"] == seller)
        response = requests.post(
            f"{installation.url}/api/v1/uploads",
            headers={"Authorization": f"Bearer {key}"},
            files={"file": ("offers.csv", file.getvalue().encode())},
            timeout=60,
        )
        assert response.status_code == 202, response.text
    return sum(largest.values())


def wait_for_worker(overview, condition=None):
    """The overview is never reloaded: it has to follow the worker by itself."""
    if condition:
        expect(condition).to_be_visible(timeout=TRAINING_MS)
    settled = overview.locator("#dashboard", has_text="Idle", has_not_text="to be scored")
    expect(settled).to_be_visible(timeout=TRAINING_MS)
    expect(overview.locator("#activity")).not_to_contain_text("failed")


def pair_on_screen(desk):
    sellers = desk.locator(".pair thead strong").all_inner_texts()
    return list(zip(sellers, desk.locator(".offer-id").all_inner_texts(), strict=True))


def product_pages(desk):
    return desk.locator(".pair a").evaluate_all("links => links.map(link => link.href)")


def is_same(market, pair):
    return market.truth[pair[0]] == market.truth[pair[1]]


def skip_to_a_true_match(desk, market):
    """Of two lone offers, so that each product id stands for the offer on screen."""
    for _ in range(int(desk.locator("#open-count").inner_text().rstrip("+"))):
        both_alone = not desk.locator(".pair-members").count() and len(product_pages(desk)) == 2
        if both_alone and is_same(market, pair_on_screen(desk)):
            return
        press(desk, "k")
    pytest.fail("The queue holds no true match.")


def offers_at(tab, url):
    tab.goto(url)
    return tab.locator(".offers tbody").inner_text()


def product_count(overview):
    return int(overview.locator("#products-tile strong").inner_text())


def test_offers_become_products_that_curators_and_admins_steer(installation, page):
    market = marketplace(size=400)
    overview = page
    # Drawing the moving progress bar would take processor time from the worker.
    overview.emulate_media(reduced_motion="reduce")
    overview.goto(installation.url)
    sign_in(overview, "admin", installation.admin_password)
    expect(overview.get_by_text("The catalog has no offers yet")).to_be_visible()

    sent = upload_sample(installation, market)
    wait_for_worker(overview, overview.locator("#offers-tile strong", has_text=str(sent)))
    first_version = overview.locator("#model header span").inner_text()

    # An answer merges two products, and undo parts them.
    desk, tab = page.context.new_page(), page.context.new_page()
    desk.goto(f"{installation.url}/review/match?view=pairs")
    skip_to_a_true_match(desk, market)
    pair, (left_page, right_page) = pair_on_screen(desk), product_pages(desk)
    (_, left_id), (_, right_id) = pair
    assert right_id not in offers_at(tab, left_page)

    press(desk, "s")
    assert pair_on_screen(desk) != pair
    assert right_id in offers_at(tab, left_page)
    assert left_id in offers_at(tab, right_page)
    expect(tab.locator(".offers tr", has_text=left_id)).to_contain_text("Curator")

    press(desk, "u")
    assert pair_on_screen(desk) == pair
    expect(desk.locator("#decided-count")).to_have_text("0")
    assert "Curator" not in offers_at(tab, left_page)

    # A save that fails loses nothing.
    page.context.set_offline(True)
    press(desk, "s")
    expect(desk.get_by_role("alert")).to_contain_text("Not saved")
    page.context.set_offline(False)
    assert pair_on_screen(desk) == pair
    press(desk, "r")

    # Answers train a new model, with nobody asking for it.
    for _ in range(ANSWERS - 1):
        press(desk, "s" if is_same(market, pair_on_screen(desk)) else "d")
    expect(desk.locator("#decided-count")).to_have_text(str(ANSWERS))
    trained = overview.locator("#model tr", has_text=re.compile(rf"(Active|Refused)\s+{ANSWERS}\s"))
    wait_for_worker(overview, trained)
    is_replaced = overview.locator("#model header span").inner_text() != first_version
    assert is_replaced == ("Active" in trained.inner_text())
    assert right_id in offers_at(tab, left_page)

    # A lower threshold merges more.
    before = product_count(overview)
    installation.cli("policy", "set", "hold_from=1000")  # or so many merges would await approval
    tab.goto(f"{installation.url}/policies")
    tab.get_by_label("Merge without review from").fill("0.3")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("Saved “Merge without review from”")
    installation.wait_until(lambda: product_count(overview) < before, timeout=TRAINING_MS / 1000)
    assert "Traceback" not in installation.log
