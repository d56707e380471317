from datetime import timedelta
from functools import partial
from unittest.mock import Mock

import pytest
from django.core.exceptions import ValidationError
from django.db import OperationalError
from django.db.models import F
from django.test import Client
from django.urls import reverse

from access.models import Identity, User
from access.services import add_user, await_sign_on, disable_user, reset_password
from catalog.categories.paths import CategoryTree, find_category
from console.sign_on.accounts import is_still_allowed
from sortiment.config.options import grants
from sortiment.ops.doctor.sign_on import single_sign_on
from tests.conftest import PASSWORD
from tests.support.selling import Portal
from tests.support.threads import at_once

GROUPS = "cn=Boss,dc=shop=admin; all=curator; books=curator:Books; toys = Curator: Kids > Toys"


@pytest.fixture(autouse=True)
def company(identity_provider, settings, db):
    identity_provider.configure(settings)
    settings.OIDC_GRANTS = grants(GROUPS)
    CategoryTree().add(["Books", "Kids > Toys"])
    return identity_provider


@pytest.fixture
def sign_on(company):
    """Gives the browser, with the last page as its `text`."""

    def go(name, *groups, change=None):
        company.employ(name, *groups)
        client = Client()
        back = company.log_in(client.get(reverse("sign-on")).url, name) | (change or {})
        client.text = client.get(reverse("signed-on"), back, follow=True).text
        return client

    return go


def is_in(client):
    return client.get(reverse("catalog")).status_code == 200


def pass_minutes(minutes):
    past = timedelta(minutes=minutes)
    Identity.objects.update(asked_at=F("asked_at") - past, confirmed_at=F("confirmed_at") - past)


@pytest.mark.parametrize(
    ("groups", "role", "departments"),
    [
        (["cn=Boss,dc=shop", "books"], "admin", []),
        (["cn=boss,dc=shop", "ALL", "books"], "curator", ["Books"]),
        (["all", "books"], "curator", []),
        (["books", "toys", "canteen"], "curator", ["Books", "Kids > Toys"]),
    ],
)
def test_groups_give_the_role_and_the_departments(sign_on, groups, role, departments):
    assert is_in(sign_on("ana", *groups))

    user = User.objects.get()
    assert (user.username, user.role, user.has_usable_password()) == ("ana", role, False)
    assert user.departments == sorted(find_category(path).pk for path in departments)


def test_no_group_or_an_unknown_department_gives_no_account(sign_on, settings):
    assert "You are in no group" in sign_on("ana", "canteen").text
    settings.OIDC_GRANTS = grants("books=curator:Boks")
    assert "Boks, which the catalog lacks" in sign_on("ana", "books").text
    assert not User.objects.exists()


@pytest.mark.parametrize("change", [{"state": "x"}, {"code": "x"}, {"error": "access_denied"}])
def test_an_answer_that_is_not_the_providers_signs_nobody_in(sign_on, change):
    client = sign_on("ana", "all", change=change)

    assert "did not confirm you" in client.text
    assert not is_in(client)


@pytest.mark.parametrize("how", ["deleted", "taken from the group"])
def test_a_removed_person_loses_every_session_within_minutes(sign_on, company, how):
    browsers = sign_on("ana", "all"), sign_on("ana", "all")
    for _ in range(2):  # each refresh token works once
        pass_minutes(6)
        assert all(map(is_in, browsers))

    company.remove("ana") if how == "deleted" else company.employ("ana")
    pass_minutes(6)

    assert not is_in(browsers[0])
    sign_on("ana", "all")
    assert not is_in(browsers[1])


@pytest.mark.parametrize(("is_removed", "minutes"), [(True, 10), (False, 70)])
def test_tabs_that_open_together_all_wait_for_the_providers_answer(
    transactional_db, sign_on, company, is_removed, minutes
):
    tabs = [sign_on("ana", "all") for _ in range(3)]
    if is_removed:
        company.remove("ana")
    pass_minutes(minutes)

    assert at_once(*(partial(is_in, tab) for tab in tabs)) == [not is_removed] * 3


def test_a_question_to_the_provider_that_fails_here_keeps_nobody_waiting(sign_on, monkeypatch):
    sign_on("ana", "all")
    pass_minutes(6)
    monkeypatch.setattr("console.sign_on.provider.describe", Mock(side_effect=OperationalError))

    with pytest.raises(OperationalError):
        is_still_allowed(User.objects.get())

    assert not Identity.objects.get().is_asking


def test_an_admin_whom_the_provider_has_removed_is_not_counted_as_one(sign_on, company, admin):
    browser = sign_on("ana", "cn=Boss,dc=shop")
    company.remove("ana")
    pass_minutes(6)
    assert not is_in(browser)

    with pytest.raises(ValidationError, match="last active admin"):
        disable_user(user=admin)


def test_the_doctor_names_a_wrong_secret_and_a_missing_department(settings):
    settings.OIDC_GRANTS = grants("books=curator:Boks")
    assert [each.level for each in single_sign_on()] == ["ok", "warning"]
    settings.OIDC_CLIENT_SECRET = "another"
    assert next(single_sign_on()).level == "problem"


def test_a_change_of_groups_reaches_one_who_is_signed_in(sign_on, company):
    client = sign_on("ana", "cn=Boss,dc=shop")
    company.employ("ana", "books")
    pass_minutes(6)

    assert client.get(reverse("people")).status_code == 403
    assert User.objects.get().departments == [find_category("Books").pk]


def test_work_outlasts_an_outage_of_the_provider_by_an_hour(sign_on, company):
    client = sign_on("ana", "all")
    company.set_down(True)

    pass_minutes(50)
    assert is_in(client)
    pass_minutes(20)
    assert client.get(reverse("catalog")).status_code == 503
    company.set_down(False)
    pass_minutes(1)
    assert is_in(client)


def test_a_name_takes_over_an_account_only_when_an_admin_says_so(sign_on, admin, client):
    ana = add_user(username="Ana", role="curator", password=PASSWORD)
    assert "already an account named Ana" in sign_on("ana", "all").text

    client.force_login(admin)
    client.post(reverse("person-access", args=[ana.pk]), {"action": "sign-on"})

    assert is_in(sign_on("ana", "all"))
    assert Identity.objects.get().user == ana
    assert not Identity.objects.get().user.check_password(PASSWORD)


def test_a_newcomer_with_a_leavers_name_gets_another_account(sign_on, company):
    sign_on("ana", "all")
    company.remove("ana")
    sign_on("ana", "all")

    assert sorted(User.objects.values_list("username", flat=True)) == ["ana", "ana-2"]


def test_an_admin_can_keep_out_whom_the_provider_lets_in_but_not_give_a_password(
    sign_on, admin, client
):
    browser, ana = sign_on("ana", "books"), User.objects.get(username="ana")
    client.force_login(admin)
    client.post(reverse("person-access", args=[ana.pk]), {"action": "reset"})
    client.post(reverse("person", args=[ana.pk]), {"role": "admin"})
    ana.refresh_from_db()
    assert (ana.role, ana.has_usable_password()) == ("curator", False)

    disable_user(user=ana)

    assert not is_in(browser)
    assert "disabled" in sign_on("ana", "books").text


def test_a_reset_takes_an_account_off_single_sign_on_and_it_can_return(sign_on):
    browser, ana = sign_on("ana", "all"), User.objects.get()

    reset_password(user=ana, password=PASSWORD)
    assert not is_in(browser)
    await_sign_on(user=ana)
    reset_password(user=ana, password=PASSWORD)
    assert not is_in(sign_on("ana", "all"))
    await_sign_on(user=ana)

    assert is_in(sign_on("ana", "all"))
    assert User.objects.count() == 1


def test_without_passwords_staff_are_signed_out_and_sellers_are_not(
    curator, client, settings, sign_on
):
    client.force_login(curator)
    seller = Portal("acme")
    settings.STAFF_PASSWORDS, settings.SECOND_FACTOR = False, "staff"

    assert not is_in(client)
    refusal = client.post(reverse("sign-in"), {"username": "curator", "password": PASSWORD})
    assert "Staff sign in with their company account." in refusal.text
    assert seller.get(reverse("portal")).status_code == 200
    assert is_in(sign_on("ana", "all"))


@pytest.mark.parametrize("text", ["boss", "boss=owner", "=admin", "boss=admin:Books", "a=curator:"])
def test_a_slip_in_the_groups_is_refused(text):
    with pytest.raises(ValueError, match=text):
        grants(text)
