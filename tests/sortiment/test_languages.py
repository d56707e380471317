import gettext
import re
from decimal import Decimal

import pytest
from django.utils import translation

from console.templatetags.numbers import money, percent, threshold
from tests.support.messages import ROOT, marked_in, source_files

PLACEHOLDER = re.compile(r"%\(\w+\)|\{\w+\}")


def test_every_marked_text_has_portuguese_with_no_placeholder_of_its_own():
    catalog = gettext.translation("django", ROOT / "sortiment" / "locale", ["pt_BR"])._catalog
    faults = []
    for context, text in {found for path in source_files() for found in marked_in(path)}:
        forms = [text] if isinstance(text, str) else text
        key = f"{context}\x04{forms[0]}" if context else forms[0]
        keys = [key] if isinstance(text, str) else [(key, 0), (key, 1)]
        allowed = set(PLACEHOLDER.findall(" ".join(forms)))
        if not all(k in catalog and set(PLACEHOLDER.findall(catalog[k])) <= allowed for k in keys):
            faults.append(key)

    assert not faults, "Run `make translations`, translate these, and run it again."


def test_numbers_and_money_are_local():
    with translation.override("pt-br"):
        written = money(Decimal("1299.9"), "BRL"), percent(12.5), threshold(0.995)

    assert written == ("R$\xa01.299,90", "1.250%", "99,5%")


@pytest.mark.django_db
def test_pages_follow_the_browser_until_a_language_is_chosen_and_the_api_stays_english(client):
    brazil = {"Accept-Language": "pt-BR,pt;q=0.9"}
    assert "Senha" in client.get("/sign-in", headers=brazil).text
    assert "Send your key" in client.get("/api/v1/offers", headers=brazil).text

    client.post("/preferences", {"language": "en", "theme": "dark"})

    assert '<html lang="en" data-theme="dark">' in client.get("/sign-in", headers=brazil).text


@pytest.mark.parametrize(
    ("back", "reached"), [("/tags?q=a", "/tags?q=a"), ("//elsewhere.example", "/"), ("tags", "/")]
)
def test_choosing_leads_back_only_to_our_own_pages(client, back, reached):
    assert client.post("/preferences", {"theme": "dark", "next": back}).url == reached
