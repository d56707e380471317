import pytest
from django.urls import reverse

from reviews.escalation import referrals
from reviews.leases import lease_next
from reviews.models import Referral
from reviews.services import record_decision, withdraw
from tests.support.gridding import Grid, queries_for, signed_in

NOTE = "Is <b>this</b> a fruit?"
ESCAPED = "Is &lt;b&gt;this&lt;/b&gt; a fruit?"


@pytest.fixture
def fig(ask, ana):
    [fig] = ask("fig")
    referrals.pass_on(item=fig, curator=ana, note=NOTE)
    return fig


def act(user, name, **body):
    url = reverse(name, args=[Referral.objects.get().pk])
    return signed_in(user).post(url, body, follow=True)


def test_item_is_served_to_nobody_even_when_later_runs_ask_again(fig, ask, ben, admin):
    withdraw(kind="toy", keys=["fig"])
    ask("plum", "fig")
    withdraw(kind="toy", keys=["plum"])

    assert lease_next(kind="toy", curator=ben) is None
    assert lease_next(kind="toy", curator=admin) is None
    assert Grid(admin, "toy").items == []
    assert ESCAPED in signed_in(admin).get(reverse("referrals")).text


def test_admin_answers_it_on_their_desk_beside_the_note(fig, ask, admin):
    ask("plum", "fig")

    desk = act(admin, "referral-open")
    assert desk.context["item"] == fig
    assert ESCAPED in desk.text

    record_decision(item_id=fig.pk, curator=admin, verdict="ripe")
    assert "Nothing waits for an admin" in act(admin, "referral-open").text


def test_item_that_is_sent_back_shows_curators_the_reply(fig, ben, admin):
    act(admin, "referral-return", reply="Figs count.")

    assert "Figs count." in signed_in(ben).get(reverse("queue", args=["toy"])).text
    assert "Figs count." in Grid(ben, "toy").page.text
    assert not referrals.waiting().exists()


def test_only_whoever_passed_it_on_can_undo_that(fig, ana, ben):
    assert not referrals.undo_referral(item=fig, curator=ben)
    assert referrals.undo_referral(item=fig, curator=ana)
    assert lease_next(kind="toy", curator=ana) == fig
    assert not Referral.objects.exists()


def test_passing_on_twice_is_recorded_once(fig, ana):
    referrals.pass_on(item=fig, curator=ana, note=NOTE)

    assert Referral.objects.count() == 1


@pytest.mark.parametrize("note", ["", " \n", "a\0b", "x" * 1001], ids=len)
def test_unusable_note_is_refused_and_the_item_stays(ask, ana, note):
    [fig] = ask("fig")

    response = signed_in(ana).post(reverse("pass-on", args=["toy", fig.pk]), {"note": note})

    assert response.status_code == 409
    assert lease_next(kind="toy", curator=ana) == fig


def test_longer_list_takes_no_more_queries(fig, ask, ana, admin):
    client = signed_in(admin)
    few = queries_for(client, reverse("referrals"))
    for item in ask("plum", "pear"):
        referrals.pass_on(item=item, curator=ana, note=NOTE)

    assert queries_for(client, reverse("referrals")) == few <= 10
