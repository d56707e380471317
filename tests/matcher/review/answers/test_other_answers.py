"""The answers "variant" and "cannot tell"."""

import pytest
from django.urls import reverse

from access.keys import issue_key
from access.models import User
from catalog.models import Import
from feeds.reverts.services import revert_import
from jobs import outbox
from matcher import names
from matcher.models import Judgement
from matcher.review.answers.arranging import Arrangement, merge_products
from matcher.review.missing import Missing
from matcher.review.questions.audit_results import audit_results
from matcher.store.departments import Departments
from publishing.publisher import publish_waiting
from reviews.selectors import standing_decisions
from tests.support.desk import Desk, lead_with
from tests.support.gridding import signed_in


@pytest.fixture
def pair(market):
    market.add("ab", price="10")
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    market.scores(ab=0.6)
    market.regroup()
    return market


@pytest.fixture
def unclear(pair, curator):
    """The desk, after its curator has found that the offer b lacks its size."""
    desk = Desk(curator)
    desk.answer(names.UNCLEAR, missing=Missing.SIZE, offer=pair.offer("b").pk)
    return desk


def test_variants_stay_apart_teach_different_and_show_on_each_others_page(pair, curator):
    desk = Desk(curator)
    desk.answer(names.VARIANT)
    pair.scores(ab=0.99)
    pair.regroup()

    def variants_of(name):
        publish_waiting()
        page = desk.client.get(reverse("product"), {"id": pair.product_ids()[name]})
        buttons = [each for axis in page.context["selector"] for each in axis.buttons]
        return [each.text for each in buttons if not each.is_current]

    assert pair.groups() == ["a", "b"]
    assert not Judgement.objects.get().same
    assert (variants_of("a"), variants_of("b")) == (["b"], ["a"])
    desk.undo()
    assert variants_of("a") == []


def test_unclear_pair_teaches_nothing_and_comes_back_only_with_new_content(pair, unclear):
    assert "Cannot tell → Size or quantity" in unclear.notice
    assert not Judgement.objects.exists()

    pair.add("b", price="12", availability="out_of_stock")
    outbox.drain()
    pair.regroup()
    assert pair.asked() == []

    pair.add("b", title="Offer b, 2 litres")
    outbox.drain()
    assert pair.asked() == ["ab"]
    pair.regroup()
    assert pair.asked() == ["ab"]


def test_reverted_import_does_not_turn_cannot_tell_into_different(pair, unclear):
    pair.add("b", title="Offer b, 2 litres")
    outbox.drain()

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert not Judgement.objects.exists()


def test_cannot_tell_is_undone_and_answered_anew(pair, unclear):
    unclear.undo()
    unclear.answer(names.SAME)

    assert pair.groups() == ["ab"]


@pytest.mark.parametrize("detail", [{}, {"missing": 99}, {"missing": 1, "offer": 10**9}])
def test_cannot_tell_needs_to_say_what_is_missing(pair, curator, detail):
    assert Desk(curator).answer(names.UNCLEAR, **detail).status_code == 409
    assert pair.asked() == ["ab"]


def test_label_takes_the_place_of_cannot_tell(pair, unclear):
    assert pair.label(("ab", 1))["created"] == 1

    assert pair.groups() == ["ab"]
    assert [each.verdict for each in standing_decisions(names.QUEUE)] == [names.SAME]


def test_merge_by_hand_takes_the_place_of_cannot_tell(pair, unclear, admin):
    one, other = (pair.offer(name).product_id for name in "ab")

    merge_products(one=one, other=other, curator=admin, seal=Arrangement.merge(one, other).seal)

    assert [each.verdict for each in standing_decisions(names.QUEUE)] == [names.SAME]


def test_audit_that_cannot_be_told_counts_for_nothing_and_is_not_drawn_again(pair, curator):
    pair.set(audit_share=0.5)
    pair.scores(ab=0.99)
    pair.regroup()
    desk = Desk(curator)

    desk.answer(names.UNCLEAR, missing=Missing.GTIN)
    pair.regroup()

    assert (audit_results(Departments()), pair.asked(), pair.groups()) == ([], [], ["ab"])
    desk.undo()
    desk.answer(names.SAME)
    assert [audit.right for audit in audit_results(Departments())] == [True]


def test_one_candidate_of_a_screen_can_be_left_unclear(pair, curator):
    pair.add("c")
    pair.scores(ac=0.5)
    pair.regroup()
    lead_with(pair, "ab")
    desk = Desk(curator)

    desk.settle("b", c=f"{names.UNCLEAR}:{Missing.BRAND}")
    assert (pair.groups(), pair.asked(), Judgement.objects.count()) == (["ab", "c"], [], 1)

    desk.undo()
    assert (pair.groups(), desk.candidates) == (["a", "b", "c"], "bc")


def test_only_the_seller_concerned_is_told_what_to_add_in_their_language(pair, unclear, client):
    def flags(name, **query):
        key = issue_key(seller_id=pair.offer(name).seller_id)
        headers = {"Authorization": f"Bearer {key}"}
        listed = client.get("/api/v1/offers", {"flagged": "true", **query}, headers=headers)
        return [flag for offer in listed.json()["results"] for flag in offer["flags"]]

    seller = User.objects.create(username="b", role="seller", seller_id=pair.offer("b").seller_id)
    portal = signed_in(seller).get(
        reverse("portal-offer"), {"id": "b"}, headers={"Accept-Language": "pt-BR"}
    )
    [flag] = flags("b")

    assert (flag["kind"], flag["missing"]) == ("details", ["size"])
    assert "State its size" in flag["reason"]
    assert "Informe o tamanho" in flags("b", language="pt-br")[0]["reason"]
    assert "Informe o tamanho" in portal.text
    assert flags("a") == []

    pair.add("b", title="Offer b, 2 litres")
    outbox.drain()
    assert flags("b") == []
