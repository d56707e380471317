"""A form that is sent after the sign-in has expired."""

from html.parser import HTMLParser

import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from catalog.products.choices import chosen_for
from tests.conftest import PASSWORD
from tests.support.matching import Market

TITLE = 'A “better” <title> & "more"'
OURS = {"Origin": "http://testserver", "Referer": "http://testserver/catalog?q=a"}


class Form(HTMLParser):
    """The address of a page's last form, and the hidden fields of all."""

    def __init__(self, response):
        super().__init__()
        self.fields = {}
        self.feed(response.text)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "form":
            self.action = attributes.get("action")
        elif attributes.get("type") == "hidden":
            self.fields[attributes["name"]] = attributes["value"]


def send(browser, page, **typed):
    form = Form(page)
    return browser.post(form.action, form.fields | typed, headers=OURS)


def sign_in(browser, page=None, password=PASSWORD):
    page = page or browser.get(reverse("sign-in"))
    return send(browser, page, username="curator", password=password)


@pytest.fixture
def product(db):
    market = Market()
    market.add("a")
    return market.offer("a").product


@pytest.fixture
def browser(curator):
    browser = Client(enforce_csrf_checks=True)
    sign_in(browser)
    return browser


@pytest.fixture
def save_title(browser, product):
    """From a page that was opened before the sign-in expired."""
    url = reverse("product-record", query={"id": product.public_id})
    token = Form(browser.get(url)).fields["csrfmiddlewaretoken"]
    Session.objects.all().delete()
    body = {"field": "title", "value": TITLE, "csrfmiddlewaretoken": token}
    return lambda **headers: browser.post(url, body, headers=OURS | headers)


def title_of(product):
    return getattr(chosen_for([product.pk])[product.pk].in_force.get("title"), "value", "")


def test_typed_title_outlasts_the_sign_in_and_a_wrong_password(browser, save_title, product):
    page = sign_in(browser, sign_in(browser, save_title(), password="wrong"))
    assert title_of(product) == ""
    assert 'href="/catalog?q=a">Discard it' in page.text

    assert send(browser, page).status_code == 302
    assert title_of(product) == TITLE


def test_typed_title_outlasts_a_lockout(browser, save_title, settings):
    page = save_title()
    for _ in range(settings.AXES_FAILURE_LIMIT):
        page = sign_in(browser, page, password="wrong")

    assert page.status_code == 429
    assert Form(page).fields["unsent"]


@pytest.mark.parametrize("was_asked_here", [False, True])
def test_typed_title_outlasts_a_sign_in_in_another_tab(
    browser, save_title, product, was_asked_here
):
    asking = was_asked_here and save_title()
    sign_in(browser)

    send(browser, sign_in(browser, asking) if asking else save_title())

    assert title_of(product) == TITLE


def test_typed_title_outlasts_the_loss_of_all_cookies(browser, save_title, product):
    browser.cookies.clear()

    send(browser, sign_in(browser, save_title()))

    assert title_of(product) == TITLE


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", ""])
def test_form_of_another_site_is_not_kept(browser, save_title, origin):
    sign_in(browser)
    page = save_title(Origin=origin)

    assert page.status_code == 403
    assert "better" not in page.text


def test_altered_form_is_dropped(browser, save_title):
    page = save_title()
    altered = "x" + Form(page).fields["unsent"]

    response = send(browser, page, username="curator", password=PASSWORD, unsent=altered)

    assert response.url == "/catalog?q=a"


def test_file_is_asked_for_again_beside_what_was_typed(client, curator):
    sent = {"seller": "Acme", "file": SimpleUploadedFile("offers.csv", b"id,title\n")}

    page = sign_in(client, client.post(reverse("taxonomy-change"), sent))

    assert Form(page).fields["seller"] == "Acme"
    assert "Choose <bdi>offers.csv</bdi> again" in page.text


@pytest.mark.parametrize(
    ("name", "body"),
    [("change-password", {"old_password": PASSWORD}), ("sign-out", {}), ("portal-receive", {})],
)
def test_what_cannot_be_kept_leads_back_to_its_page(client, curator, name, body):
    asking = client.post(reverse(name), body, headers=OURS, follow=True)

    assert PASSWORD not in asking.text
    assert sign_in(client, asking).url == "/catalog?q=a"
