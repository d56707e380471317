from playwright.sync_api import expect

from catalog.models import Policy
from matcher.core.word_rules import LearnedWord, WordKind
from tests.browser import accessibility
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.words import LEARNED, learn


def test_admin_corrects_a_word_far_down_and_stays_with_it(
    live_server, transactional_db, admin, page, monkeypatch
):
    learn(
        monkeypatch, [*(LearnedWord(f"k{n}", WordKind.MODEL_CODE, 50) for n in range(40)), *LEARNED]
    )
    page.goto(f"{live_server.url}/words")
    sign_in(page, "admin", PASSWORD)
    variant = page.get_by_role("row", name="zero").get_by_role("button", name="Variant")

    variant.press("Enter")

    expect(variant).to_have_attribute("aria-pressed", "true")
    expect(variant).to_be_in_viewport()
    assert str(Policy.objects.get()) == "variant_words=zero"
    accessibility.check(page)

    page.get_by_role("button", name="Remove zero").press("Enter")

    expect(variant).to_have_attribute("aria-pressed", "false")
