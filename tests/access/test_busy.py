"""Requests that wait in vain for a writer."""

import pytest
from django.db import connection

from access.keys import issue_key
from catalog.products import membership
from common import waits
from feeds.importing.storing import IMPORT_LOCK
from jobs.locks import lock
from publishing.differences import pending
from tests.conftest import PASSWORD
from tests.support.desk import Desk
from tests.support.matching import Market
from tests.support.selling import Portal
from tests.support.threads import stalled

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]

BUSY = "The catalog is busy"


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch, transactional_db):
    monkeypatch.setattr(waits, "PATIENCE_SECONDS", 0.05)
    waits.limit_patience(connection)
    yield
    connection.close()


def importing():
    return stalled(lambda: (lock(IMPORT_LOCK), lock(membership.LOCK)))


def test_a_program_is_told_to_come_back_and_its_idempotency_key_is_not_used_up(client):
    key = issue_key(seller_id=Portal("acme").seller_id)
    headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": "1"}

    def put():
        return client.put(
            "/api/v1/offers/1", {"title": "Bell"}, "application/json", headers=headers
        )

    with importing():
        refused = put()

    assert (refused.status_code, refused["Retry-After"]) == (503, "30")
    assert "busy" in refused.json()["detail"]
    assert put().status_code == 201


def test_a_form_is_kept_and_can_be_sent_again():
    portal = Portal("acme")
    portal.stock("1", product_type="Kitchen")
    portal.stock("2", product_type="Tea")
    form = {"kind": "category", "category": "Tea", "note": "It is a <teapot>."}

    with importing():
        refused = portal.post("/portal/offers/appeal?id=1", form)

    assert refused.status_code == 503
    assert BUSY in refused.text
    assert 'name="note" value="It is a &lt;teapot&gt;."' in refused.text
    kept = refused.context["unsent"]
    assert portal.post(kept.url, dict(kept.fields)).status_code == 302


def test_a_password_is_not_kept_in_the_page(client, curator):
    client.force_login(curator)
    form = dict.fromkeys(["new_password1", "new_password2"], "a new and long one")

    with stalled(curator.save):
        refused = client.post("/password", form | {"old_password": PASSWORD})

    assert (refused.status_code, BUSY in refused.text) == (503, True)
    assert "long one" not in refused.text
    assert PASSWORD not in refused.text


def test_the_desk_gets_the_reason_and_may_repeat_its_answer(curator):
    market = Market()
    market.add("ab")
    market.scores(ab=0.5)
    market.regroup()
    answer = Desk(curator).prepared(verdict="same")

    with importing():
        refused = answer()

    assert (refused.status_code, refused.text.startswith(BUSY)) == (503, True)
    assert answer().status_code == 200
    assert market.groups() == ["ab"]


def test_what_going_live_would_change_is_read_beside_a_writer():
    Market().add("ab")

    with importing():
        assert len(list(pending(lambda category: True))) == 2
