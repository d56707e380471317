"""The lists of a person's decisions, and of what happened to an offer or a product."""

import pytest
from django.urls import reverse

from catalog.choices import choose_title
from catalog.models import Move
from matcher.arranging import Arrangement, merge_products
from partners.appeals import file_appeal
from reviews import referrals
from reviews.services import record_batch, take_back, undo_decision
from tests.support.gridding import queries_for, signed_in
from tests.support.matching import Market

MINE = reverse("my-decisions")


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcdef")
    market.scores(ab=0.6, cd=0.6, ef=0.6)
    market.regroup()
    return market


def undo(user, decision):
    return signed_in(user).post(reverse("undo-answer", args=[decision.pk]), follow=True).text


def batch(market, curator):
    ids = [market.item(pair).pk for pair in ("ab", "cd")]
    return record_batch(item_ids=ids, curator=curator, verdict="same")


def product_history(market, name):
    return reverse("product-history", query={"id": market.offer(name).product.public_id})


def offer_history(name):
    return reverse("offer-history", query={"seller": f"shop-{name}", "id": name})


def in_order(page, *texts):
    places = [page.index(text) for text in texts]
    return places == sorted(places)


def test_batch_is_one_row_and_is_undone_as_one_after_later_answers(market, curator, as_curator):
    first, _ = batch(market, curator)
    market.decide("ef", "same", curator)
    assert [answer.size for answer in as_curator.get(MINE).context["answers"]] == [1, 2]
    assert as_curator.get(MINE, {"queue": "tags"}).context["answers"] == []

    page = undo(curator, first)

    assert "Undone: Same, for 2 items." in page
    assert "Taken back by curator" in page
    assert market.groups() == ["a", "b", "c", "d", "ef"]


def test_later_answer_that_stands_in_the_way_is_named(market, curator, admin):
    decision = market.decide("ab", "different", curator)
    take_back(decision=decision, curator=admin)
    market.decide("ab", "same", admin)

    assert "admin has since answered “Same”" in undo(curator, decision)
    assert market.together("a", "b")


def test_undo_says_when_other_decisions_keep_the_offers_together(market, curator):
    market.scores(ac=0.6, bc=0.6)
    market.regroup()
    ids = [market.item(pair).pk for pair in ("ab", "ac", "bc")]
    decisions = [record_batch(item_ids=[pk], curator=curator, verdict="same") for pk in ids]

    assert "in one product all the same" in undo(curator, decisions[0][0])


def test_only_an_admin_sees_and_undoes_another_persons(market, curator, admin):
    first, _ = batch(market, curator)
    theirs = market.decide("ef", "same", admin)

    assert signed_in(curator).get(MINE, {"curator": "admin"}).status_code == 403
    assert "only your own" in undo(curator, theirs)
    assert "Decisions by curator" in signed_in(admin).get(MINE, {"curator": "curator"}).text
    undo(admin, first)
    assert market.groups() == ["a", "b", "c", "d", "ef"]


def test_merge_by_hand_is_listed_and_undone(market, curator, as_curator):
    one, other = (market.offer(name).product_id for name in "ac")
    seal = Arrangement.merge(one, other).seal
    [decision] = merge_products(one=one, other=other, curator=curator, seal=seal)

    assert "Merge by hand" in as_curator.get(MINE).text
    assert "curator answered “Merge by hand”" in as_curator.get(offer_history("c")).text
    undo(curator, decision)
    assert market.groups() == list("abcdef")


def test_history_tells_who_did_what_newest_first(market, curator, admin, as_curator):
    referrals.pass_on(item=market.item("ab"), curator=curator, note="Which edition?")
    decision = market.decide("ab", "same", admin)
    undo_decision(decision_id=decision.pk, curator=admin)
    choose_title(product=market.offer("b").product, title="A better title", curator=curator)
    file_appeal(
        offer=market.offer("b"),
        kind="match",
        note="It is mine",
        product=market.offer("f").product.public_id,
    )

    page = as_curator.get(offer_history("b")).text

    assert in_order(
        page,
        "It is mine",
        "A better title",
        "admin undid the answer “Same”",
        "admin answered “Same”",
        "Which edition?",
        "It was put to the curators.",
    )
    assert page.count("admin answered “Same”") == 2  # the decision, and as the cause of the move
    assert "Offer c" not in page


def test_move_by_a_run_names_the_model_and_the_pairs_probability(market, as_curator):
    market.set(merge_at=0.9)
    market.scores(ab=0.98)
    market.regroup()
    Move.objects.update(reference="2020-01-01T00:00:00+00:00, match-decision version 7")

    page = as_curator.get(product_history(market, "a")).text

    assert "version 7 of the model" in page
    assert "98% likely to be the same as “Offer a”" in page


def test_move_by_an_import_says_so(market, as_curator):
    market.adopt(a="X1", c="X1")

    assert "It was imported from" in as_curator.get(product_history(market, "a")).text


@pytest.mark.parametrize("name", ["product-history", "offer-history"])
@pytest.mark.parametrize("text", ["", "unknown", "a\0"], ids=len)
def test_history_of_nothing_is_not_found(market, as_curator, name, text):
    assert as_curator.get(reverse(name), {"id": text, "seller": text}).status_code == 404


def test_longer_lists_take_no_more_queries(market, curator, as_curator):
    urls = (MINE, offer_history("b"))
    decision = market.decide("ab", "same", curator)
    few = [queries_for(as_curator, url) for url in urls]
    for _ in range(3):
        undo_decision(decision_id=decision.pk, curator=curator)
        decision = market.decide("ab", "same", curator)

    assert [queries_for(as_curator, url) for url in urls] == few
    assert max(few) <= 20
