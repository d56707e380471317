from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.selling import seller_user


def test_seller_loses_neither_a_chosen_file_nor_a_typed_name(live_server, transactional_db, page):
    seller_user("acme")
    page.goto(live_server.url)
    sign_in(page, "acme", PASSWORD)
    page.wait_for_load_state()
    file = {"name": "waren.csv", "mimeType": "text/csv", "buffer": b"id,title\n1,Mug\n"}
    page.get_by_label("Your file").set_input_files(file)
    Session.objects.all().delete()

    page.get_by_role("button", name="Check my file").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    sign_in(opened.value, "acme", PASSWORD)
    page.get_by_role("button", name="Check my file").click()
    expect(page.get_by_role("heading", name="waren.csv")).to_be_visible()

    page.get_by_role("link", name="Keys").click()
    page.locator("input[name=name]").fill("Our warehouse")
    Session.objects.all().delete()
    page.keyboard.press("Enter")
    page.get_by_label("Username").fill("acme")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Send it now").click()
    expect(page.get_by_role("listitem").filter(has_text="Our warehouse")).to_be_visible()
