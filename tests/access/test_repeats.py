import re
from copy import deepcopy

import pytest
from django.test import Client
from django.urls import reverse

from access import repeats
from access.models import SentForm, User
from catalog.policies.pause import is_paused
from tests.conftest import PASSWORD
from tests.support.threads import at_once

NINA = {"username": "nina", "role": "curator"}


@pytest.fixture
def form(client, admin):
    """Shows a page, and gives a function that sends its form as often as it is called."""
    client.force_login(admin)

    def fill_in(name, fields, *args):
        page = client.get(reverse("people")).text
        token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', page)[1]

        def send():
            tab = Client(enforce_csrf_checks=True)
            tab.cookies = deepcopy(client.cookies)
            sent = fields | {"csrfmiddlewaretoken": token}
            return tab.post(reverse(name, args=args), sent, follow=True).text

        return send

    return fill_in


def password_in(page):
    return re.search('class="new-password" value="(.*?)"', page)[1]


@pytest.mark.concurrency
def test_a_double_click_adds_one_person_and_shows_their_password(transactional_db, form):
    send = form("people", NINA)

    [password] = set(map(password_in, at_once(send, send, send)))

    assert User.objects.get(username="nina").check_password(password)
    assert password not in str(list(SentForm.objects.values()))


@pytest.mark.concurrency
def test_a_double_click_changes_a_password_once_and_says_so_both_times(
    transactional_db, form, admin
):
    new = dict.fromkeys(["new_password1", "new_password2"], "a kettle on the hob")
    send = form("change-password", new | {"old_password": PASSWORD})

    pages = [*at_once(send, send), send()]

    assert all("Your password is changed." in page for page in pages)
    assert User.objects.get(pk=admin.pk).check_password(new["new_password1"])


def test_an_admin_who_resets_their_own_password_twice_sees_it_for_a_minute(
    form, admin, monkeypatch
):
    send = form("person-access", {"action": "reset"}, admin.pk)
    password = password_in(send())

    assert password_in(send()) == password
    monkeypatch.setattr(repeats, "REPEAT_SECONDS", -1)
    assert password not in send()
    assert User.objects.get(pk=admin.pk).check_password(password)


def test_signing_out_hides_a_password_from_whoever_goes_back(form, curator):
    send = form("person-access", {"action": "reset"}, curator.pk)
    password = password_in(send())

    form("sign-out", {})()

    assert password not in send()


def test_reloading_never_replaces_a_password_and_shows_it_only_briefly(form, curator, monkeypatch):
    send = form("person-access", {"action": "reset"}, curator.pk)
    password = password_in(send())
    assert password_in(send()) == password

    with monkeypatch.context() as later:
        later.setattr(repeats, "SECRET_SECONDS", -1)
        later.setattr(repeats, "REPEAT_SECONDS", -1)
        assert "That was sent before" in send()
    form("people", NINA)()

    assert "That was sent before" in send()
    assert User.objects.get(pk=curator.pk).check_password(password)
    assert password_in(form("person-access", {"action": "reset"}, curator.pk)()) != password


def test_a_repeat_is_told_what_the_first_was_told(form, curator, monkeypatch):
    send = form("person-access", {"action": "disable"}, curator.pk)
    send()
    monkeypatch.setattr("reviews.staffing.dismiss", None)

    assert send().count("Disabled, and signed out everywhere.") == 1


def test_going_back_to_a_form_after_another_one_means_it_anew(form):
    pause = form("automation-switch", {"automation": "pause"})
    pause()
    form("automation-switch", {"automation": "resume"})()
    assert not is_paused()

    pause()

    assert is_paused()


def test_a_form_that_failed_can_be_sent_again(form, monkeypatch):
    send = form("people", NINA)
    with monkeypatch.context() as fault:
        fault.setattr("access.services.add_user", None)
        with pytest.raises(TypeError):
            send()

    assert password_in(send())
