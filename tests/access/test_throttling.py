import pytest
from django.test import Client
from django.urls import reverse

from access.sign_in.throttling import locked_out_names
from tests.conftest import PASSWORD


@pytest.fixture(autouse=True)
def _behind_a_proxy(settings, curator):
    settings.BEHIND_PROXY = True


def sign_in(forwarded, password=PASSWORD, name="curator"):
    sent = {"username": name, "password": password}
    return Client().post(reverse("sign-in"), sent, headers={"X-Forwarded-For": forwarded})


def guess(*forwarded):
    for each in forwarded:
        sign_in(each, "wrong")


def test_guessing_locks_the_name_for_the_guesser_alone():
    guess(*["203.0.113.9"] * 5)

    assert sign_in("203.0.113.9").status_code == 429
    assert sign_in("198.51.100.4").status_code == 302
    assert locked_out_names() == {"curator"}


@pytest.mark.parametrize(
    "pattern",
    ["198.51.100.{}, 203.0.113.9", "203.0.113.9:500{}", "2001:db8::{}", "[2001:db8::{}]:80", "x{}"],
)
def test_changing_what_a_visitor_can_change_gives_no_more_guesses(pattern):
    guess(*map(pattern.format, range(1, 6)))

    assert sign_in(pattern.format(9)).status_code == 429


def test_other_spellings_of_the_name_share_its_count():
    for name in (" curator", "curator ", "\uff43urator", "cur\uff41tor", "curator\t"):
        sign_in("203.0.113.9", "wrong", name)

    assert sign_in("203.0.113.9").status_code == 429


def test_header_is_not_believed_without_a_proxy(settings):
    settings.BEHIND_PROXY = False
    guess(*(f"203.0.113.{number}" for number in range(5)))

    assert sign_in("198.51.100.4").status_code == 429


def test_admin_sees_a_lockout_and_ends_it(client, admin, curator):
    guess(*["203.0.113.9"] * 5)
    client.force_login(admin)
    assert "Locked out" in client.get(reverse("people")).text

    client.post(reverse("person-access", args=[curator.pk]), {"action": "unlock"})

    assert sign_in("203.0.113.9").status_code == 302
