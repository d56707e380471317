"""A product's screen by keyboard, and the desk in a small window."""

import pytest
from playwright.sync_api import expect

from catalog.models import Offer
from reviews.selectors import standing_decisions
from tests.browser import accessibility
from tests.browser.steps import press, sign_in
from tests.conftest import PASSWORD
from tests.support.desk import lead_with
from tests.support.flagging import flood, sound_catalog, stray
from tests.support.matching import Market
from tests.support.pictures import store_photo
from tests.support.web import picture

TITLE = "Ferva electric kettle with thermostat and filter, stainless steel, cordless, model {}"


@pytest.fixture
def market(transactional_db, curator):
    market = Market()
    market.set(merge_at=0.95, review_at=0.2, audit_share=0)
    return market


def test_candidates_are_ticked_marked_saved_and_undone_by_keyboard(live_server, market, page):
    market.add("abcdexy")
    market.scores(ab=0.8, ac=0.7, ad=0.4, ae=0.3, xy=0.5)
    market.regroup()
    lead_with(market, "ab")
    page.goto(f"{live_server.url}/review/match")
    sign_in(page, "curator", PASSWORD)
    expect(page.get_by_role("button", name="Save: 2 same, 2 not")).to_be_visible()
    accessibility.check(page)

    for key in ("ArrowDown", "v", "3", "ArrowDown", "c", "ArrowDown", "ArrowDown"):
        press(page, key)
    accessibility.check(page)
    press(page, "2")
    press(page, "s")

    given = standing_decisions("match").order_by("item__second_offer")
    assert list(given.values_list("verdict", "detail")) == [
        ("same", {}),
        ("variant", {}),
        ("same", {}),
        ("unclear", {"missing": 2, "offer": market.offer("e").pk}),
    ]

    for key in "c6":
        press(page, key)
    expect(page.locator("#notice")).to_contain_text("Cannot tell → The barcode · “Offer x”")

    for key in "uu":
        press(page, key)
    expect(page.get_by_role("checkbox")).to_have_count(4)
    assert not given.all()
    with page.expect_navigation(url="**?view=pairs"):
        page.keyboard.press("p")
    expect(page.locator(".pair")).to_be_visible()


def test_nothing_lies_under_the_answer_bar_of_a_small_laptop(live_server, market, browser):
    facts = "brand", "mpn", "colour", "capacity", "voltage", "power", "material", "warranty"
    names = "abcdefghijklmnopqrstuvwxyz"
    for number, name in enumerate(names):
        stated = {fact: f"{fact} {number if at % 4 else 0}" for at, fact in enumerate(facts)}
        texts = {"title": TITLE.format(name), "description": "Boils water. " * 80}
        market.add(name, price=str(20 + number), **texts, **stated, **{f"only_{name}": "yes"})
    market.scores(**{f"a{name}": 0.6 for name in names[1:13]}, nu=0.5)
    market.adopt(**dict.fromkeys("nopqrst", "N"))
    market.scores(**{one + other: 0.99 for one in "uvwxyz" for other in "uvwxyz" if one < other})
    market.regroup()
    lead_with(market, "ab")
    sound_catalog()
    stray("Kettle of gold", 0.99, reason="price", price_factor=40)
    stray("Desk light", 0.95, suggested=["Home > Lamps"])
    flood(36)
    Offer.objects.update(photo=store_photo(picture()))
    page = browser.new_page(viewport={"width": 1366, "height": 650})
    page.goto(f"{live_server.url}/review/match")
    sign_in(page, "curator", PASSWORD)

    def expect_in_view(*selectors):
        expect(page.locator("#desk[data-state=ready]")).to_be_attached()
        bar = page.locator(".desk-bar").bounding_box()
        assert page.locator("[data-item]").bounding_box()["y"] < 90
        assert bar["height"] < 80
        for selector in selectors:
            box = page.locator(selector).last.bounding_box()
            assert box["y"] + box["height"] <= bar["y"], selector

    page.context.add_cookies([{"name": "sortiment_language", "value": "pt-br", "url": page.url}])
    page.reload()
    expect(page.get_by_role("checkbox")).to_have_count(12)
    expect_in_view("[data-item]")
    press(page, "k")
    expect_in_view(".pair-members", ".description", ".agreements")

    page.goto(f"{live_server.url}/review/anomalies")
    expect_in_view(".usual-price", ".member-price", "[data-item]")
    press(page, "k")
    expect_in_view(".subject", "[data-item]")
    press(page, "k")
    expect(page.get_by_role("checkbox")).to_have_count(36)
    expect_in_view(".flood", ".finding")
    page.close()
