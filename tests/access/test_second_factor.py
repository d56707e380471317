import re
from base64 import b32decode

import pytest
from django.test import Client
from django.urls import reverse
from django_otp.oath import totp

from access.services import reset_password
from tests.conftest import PASSWORD
from tests.support.selling import Portal

PAGE = "/second-factor"


def is_in(client):
    return client.get(reverse("catalog")).status_code == 200


def shown_key(client):
    return b32decode(re.search('id="key">(.*?)<', client.get(PAGE).text)[1].replace(" ", ""))


def code_of(key, ahead=0):
    return f"{totp(key, drift=ahead):06}"


@pytest.fixture
def factor(client, curator):
    """The app's key, and the recovery codes."""
    client.force_login(curator)
    key = shown_key(client)
    page = client.post(PAGE, {"code": code_of(key), "password": PASSWORD}).text
    return key, re.findall(r"^\w{5}-\w{5}$", page.replace(">", "\n"), re.MULTILINE)


def sign_in(*codes):
    client = Client()
    client.post(reverse("sign-in"), {"username": "curator", "password": PASSWORD})
    for code in codes:
        client.post(reverse("sign-in"), {"code": code})
    return client


def test_signing_in_takes_the_password_and_a_code_that_works_once(factor):
    code = code_of(factor[0], ahead=1)
    stranger = Client()
    assert "password again" in stranger.post(reverse("sign-in"), {"code": code}).text

    assert not is_in(stranger)
    assert not is_in(sign_in())
    assert is_in(sign_in(code))
    assert not is_in(sign_in(code))


def test_a_recovery_code_works_once_however_it_is_typed(factor):
    _, codes = factor

    assert len(set(codes)) == 10
    assert is_in(sign_in(codes[0].upper().replace("-", " ")))
    assert not is_in(sign_in(codes[0]))


def test_guessing_has_to_wait_even_with_the_password_given_anew(factor, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 100
    sign_in(code_of(factor[0], ahead=9))

    assert not is_in(sign_in(code_of(factor[0], ahead=1)))


def test_a_new_password_ends_the_wait_for_a_code_and_keeps_the_factor(factor, curator):
    waiting = sign_in()
    reset_password(user=curator, password=PASSWORD)
    waiting.post(reverse("sign-in"), {"code": factor[1][0]})

    assert not is_in(waiting)
    assert not is_in(sign_in())


def test_setting_up_needs_the_password_and_a_right_code_and_ends_other_sessions(client, curator):
    client.force_login(curator)
    key = shown_key(client)
    client.post(PAGE, {"code": code_of(key), "password": "wrong"})
    client.post(PAGE, {"code": code_of(key, ahead=9), "password": PASSWORD})
    assert is_in(other := sign_in())

    client.post(PAGE, {"code": code_of(key), "password": PASSWORD})

    assert (is_in(client), is_in(other)) == (True, False)


def test_removing_it_takes_a_code(client, factor):
    client.post(PAGE, {"code": "000000"})
    assert not is_in(sign_in())

    client.post(PAGE, {"code": factor[1][0]})

    assert is_in(sign_in())


def test_an_admin_removes_a_lost_one(client, factor, admin, curator):
    boss = Client()
    boss.force_login(admin)

    boss.post(reverse("person-access", args=[curator.pk]), {"action": "second-factor"})

    assert (is_in(client), is_in(sign_in())) == (False, True)


def test_whoever_must_have_one_can_only_set_it_up(client, curator, settings):
    client.force_login(curator)
    seller = Portal("acme")
    settings.SECOND_FACTOR = "staff"

    assert client.get(reverse("catalog")).url == PAGE
    assert client.get(reverse("catalog"), headers={"HX-Request": "true"}).status_code == 401
    assert seller.get(reverse("portal")).status_code == 200
    client.post(PAGE, {"code": code_of(shown_key(client)), "password": PASSWORD})
    assert is_in(client)
    settings.SECOND_FACTOR = "everyone"
    assert seller.get(reverse("portal")).url == PAGE
