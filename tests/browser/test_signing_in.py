from base64 import b32decode

import pytest
from django_otp.oath import totp
from playwright.sync_api import expect

from access.models import Identity, User
from sortiment.config.options import grants
from tests.browser import accessibility
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support import identity_provider as company

pytestmark = pytest.mark.django_db(transaction=True)


def test_single_sign_on_leads_to_the_page_asked_for_and_keeps_a_form(
    live_server, page, identity_provider, settings
):
    site = live_server.url.replace("localhost", "127.0.0.1")
    identity_provider.configure(settings, site=site)
    identity_provider.employ("ana", "boss")
    settings.OIDC_GRANTS = grants("boss=admin")
    page.goto(f"{site}/people")
    accessibility.check(page)
    page.get_by_role("link", name="Use your company account").click()
    page.get_by_label("Username").fill("ana")
    page.get_by_label("Password").fill(company.PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="ana")).to_contain_text("Company account")

    Identity.objects.update(tokens={})
    page.get_by_label("Username").fill("nina")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Use your company account").click()
    page.get_by_role("button", name="Send it now").click()

    expect(page.get_by_role("heading", name="Password for nina")).to_be_visible()


def test_a_second_factor_is_set_up_and_then_asked_for(live_server, page, admin):
    page.goto(f"{live_server.url}/second-factor")
    sign_in(page, "admin", PASSWORD)
    accessibility.check(page)
    key = b32decode(page.locator("#key").inner_text().replace(" ", ""))
    page.get_by_label("The code that the app shows").fill(f"{totp(key):06}")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Turn it on").dblclick()
    expect(page.get_by_role("heading", name="Your recovery codes")).to_be_visible()

    page.context.clear_cookies()
    page.goto(f"{live_server.url}/people")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Code").fill(f"{totp(key, drift=1):06}")
    page.get_by_role("button", name="Sign in").dblclick()

    expect(page.get_by_role("row", name="admin")).to_contain_text("Password and code")


def test_a_double_click_and_a_reload_leave_the_password_that_is_shown(live_server, page, admin):
    page.goto(f"{live_server.url}/people")
    sign_in(page, "admin", PASSWORD)
    page.get_by_label("Username").fill("nina")
    page.get_by_role("button", name="Add person").dblclick()
    password = page.get_by_label("Copy it now").input_value()

    page.reload()

    expect(page.get_by_label("Copy it now")).to_have_value(password)
    assert User.objects.get(username="nina").check_password(password)
