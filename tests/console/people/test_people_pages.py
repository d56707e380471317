from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import pytest
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.urls import reverse

from access.models import User
from access.services import disable_user, set_role
from catalog.policies.services import set_policies
from reviews import registry
from reviews.models import ReviewItem
from reviews.services import record_decision
from tests.support.toy_queue import ToyQueue, open_items


@pytest.fixture(autouse=True)
def _toy(monkeypatch):
    monkeypatch.setitem(registry._queues, "toy", ToyQueue())


def act(client, person, action):
    url = reverse("person-access", args=[person.pk])
    return client.post(url, {"action": action}, follow=True)


def assign(client, person, **sent):
    response = client.post(reverse("person", args=[person.pk]), sent)
    person.refresh_from_db()
    return response


def test_new_persons_password_is_shown_once_and_kept_nowhere(as_admin):
    page = as_admin.post("/people", {"username": "nina", "role": "curator"})
    password = page.context["password"]

    assert password in page.text
    assert "no-store" in page["Cache-Control"]
    assert User.objects.get(username="nina").check_password(password)
    assert password not in str([each.get_decoded() for each in Session.objects.all()])
    assert password not in as_admin.get("/people").text


@pytest.mark.parametrize(
    ("name", "role", "cause"),
    [
        ("ADMIN", "curator", "already a user"),
        ("two words", "curator", "valid username"),
        ("nul\0", "curator", "Null characters"),
        ("nina", "seller", "Choose the seller"),
        ("nina", "owner", "valid choice"),
    ],
)
def test_unfit_account_is_refused_with_its_cause(as_admin, name, role, cause):
    assert cause in as_admin.post("/people", {"username": name, "role": role}).text
    assert User.objects.count() == 1


def test_only_an_admin_can_make_an_account(client, curator):
    sent = {"username": "nina", "role": "admin", "password": "a longer phrase"}
    for path in ("/people", "/sign-in", "/sign-up"):
        client.post(path, sent)
    client.force_login(curator)

    assert client.post("/people", sent).status_code == 403
    assert User.objects.count() == 1


def test_disabling_frees_items_and_ends_sessions_for_good(as_admin, curator):
    open_items("fig")
    theirs = Client()
    theirs.force_login(curator)
    theirs.get("/review/toy")
    assert ReviewItem.objects.get().leased_to == curator

    act(as_admin, curator, "disable")
    assert ReviewItem.objects.get().leased_to is None
    act(as_admin, curator, "enable")

    assert theirs.get("/review/toy").status_code == 302
    assert User.objects.get(pk=curator.pk).is_active


def test_admin_who_resets_their_own_password_stays_signed_in(as_admin, admin):
    password = act(as_admin, admin, "reset").context["password"]

    assert User.objects.get().check_password(password)
    assert as_admin.get("/people").status_code == 200


def test_role_and_departments_change_together(as_admin, curator, stock):
    [offer] = stock({"title": "Kettle", "product_type": "Home > Kitchen"})

    assign(as_admin, curator, role="admin", departments=[offer.category_id])
    assert (curator.role, curator.departments) == ("admin", [offer.category_id])
    assert "Home &gt; Kitchen" in as_admin.get("/people").text

    assign(as_admin, curator, role="seller", seller=offer.seller_id, departments=offer.category_id)
    assert (curator.seller_id, curator.departments) == (offer.seller_id, [])


def test_last_active_admin_stays_one(as_admin, admin):
    disable_user(user=User.objects.create_user("former", role="admin"))

    assert "last active admin" in act(as_admin, admin, "disable").text
    assert "last active admin" in assign(as_admin, admin, role="curator").text
    assert admin.is_admin
    assert admin.is_active


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_two_admins_who_remove_each_other_leave_one():
    one, other = (User.objects.create_user(name, role="admin") for name in ("ana", "ben"))
    start = Barrier(2)

    def run(change):
        start.wait()
        with suppress(ValidationError):
            change()
        connection.close()

    changes = (lambda: disable_user(user=one), lambda: set_role(user=other, role="curator"))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, changes))

    assert User.objects.filter(role="admin", is_active=True).count() == 1


@pytest.mark.parametrize("since", ["", "soon", "0001-01-01", "9999-12-31"])
def test_odd_day_is_no_server_error(as_admin, curator, since):
    url = reverse("withdraw-decisions", args=[curator.pk])

    assert as_admin.get(url, {"since": since}).status_code == 200
    assert as_admin.post(url, {"since": since, "up_to": 1}).status_code == 302


def test_pages_need_few_queries_however_many_people(
    as_admin, curator, django_assert_max_num_queries
):
    set_policies(values={"second_review_share": "1"})
    for item in open_items(*"abcdefghijklmnopqrst"):
        first = record_decision(item_id=item.pk, curator=curator, verdict="ripe")
        checker = User.objects.create_user(f"checker-{item.key}")
        record_decision(item_id=first.twin.pk, curator=checker, verdict="green")

    own = f"/people/{curator.pk}"
    for url in ("/people", own, f"{own}/withdraw?since=2020-01-01", "/disagreements"):
        with django_assert_max_num_queries(15):
            assert as_admin.get(url).status_code == 200
