"""A product and its candidates, answered at once."""

import numpy as np
import pytest
from django.utils import timezone

from access.models import User
from catalog.categories.paths import find_category
from catalog.models import Offer, Seller
from matcher import names
from matcher.core.features.conflicts import Conflict
from matcher.models import Judgement, Question
from matcher.review.questions.planning import drop_questions
from matcher.review.screens.links import choose_screen, find_links
from reviews.filters import SINGLY
from reviews.models import Decision, ReviewItem
from tests.support.desk import Desk, lead_with
from tests.support.gridding import queries_for


@pytest.fixture
def star(market):
    """The product a, and four candidates."""
    market.add("abcde", product_type="Home")
    market.add("xy", product_type="Home")
    market.set(merge_at=0.95, review_at=0.2, audit_share=0)
    market.scores(ab=0.6, ac=0.9, ad=0.4, ae=0.3, ax=0.1, xy=0.25)
    market.regroup()
    lead_with(market, "ab")
    return market


@pytest.fixture
def ben(db):
    return User.objects.create(username="ben")


def close(market, *pairs):
    """As a queue does that holds only its most valuable questions."""
    for left, right in map(market.keys, pairs):
        drop_questions([(left, right, Question.objects.get(left=left, right=right).pk)])


def test_anchor_is_the_product_with_more_to_gain_and_keeps_the_question_among_a_dozen():
    others = np.arange(2, 22)
    scores, everything = np.linspace(0.3, 0.9, 20), np.ones(20, bool)
    links = find_links(
        others, np.full(20, 99), scores, floors=scores * 0, askable=everything, asked=~everything
    )

    anchor, chosen = choose_screen(links, 2, 99)

    assert anchor == 99
    assert chosen.beside(anchor).tolist() == [*range(21, 10, -1), 2]


def test_one_answer_settles_every_candidate_and_one_undo_brings_all_back(star, curator):
    close(star, "ac", "ae")
    ids, desk = star.product_ids(), Desk(curator)
    assert (desk.candidates, desk.ticked) == ("cbde", "cb")

    desk.settle("cd", b=names.VARIANT)

    assert star.groups() == ["acd", "b", "e", "x", "y"]
    assert star.asked() == ["xy"]
    assert sorted(Judgement.objects.values_list("same", flat=True)) == [False, False, True, True]
    assert "Variant (1), Same (2), Different (1) · “Offer a” ↔ “Offer b” and 3 more" in desk.notice

    desk.undo()

    assert star.product_ids() == ids
    assert not Judgement.objects.exists()
    assert desk.candidates == "cbde"
    desk.settle("bcde")
    assert star.groups() == ["abcde", "x", "y"]


def test_blind_pair_lone_candidate_and_the_view_of_pairs_are_single(star, curator):
    assert not Desk(curator, view="pairs").lines

    lead_with(star, "ab", blind=True)
    assert not Desk(curator).lines

    close(star, "ab", "ac", "ad", "ae")
    lead_with(star, "xy")
    desk = Desk(curator)
    assert (desk.item, desk.lines) == (star.item("xy"), {})


def withdraw(market, curator, ben):
    Offer.objects.filter(external_id="c").update(withdrawn_at=timezone.now())


def suspend(market, curator, ben):
    Seller.objects.filter(name="shop-c").update(suspended_at=timezone.now())


def decide(market, curator, ben):
    market.decide("ac", names.DIFFERENT, ben)


def leave_unclear(market, curator, ben):
    Decision.objects.create(item=market.item("ac"), curator=ben, verdict=names.UNCLEAR)


def audit(market, curator, ben):
    left, right = market.keys("ac")
    Question.objects.filter(left=left, right=right).update(audited_probability=0.9)


def lease_elsewhere(market, curator, ben):
    market.scores(cy=0.5)
    market.regroup()
    ReviewItem.objects.filter(pk=market.item("cy").pk).update(
        leased_to=ben, leased_until=timezone.now().replace(year=9000)
    )


def file_elsewhere(market, curator, ben):
    market.add("c", product_type="Toys")
    curator.departments = [find_category("Home").pk]
    curator.save()


@pytest.mark.parametrize(
    "hide", [withdraw, suspend, decide, leave_unclear, audit, lease_elsewhere, file_elsewhere]
)
def test_candidate_that_may_not_be_asked_is_left_out(star, curator, ben, hide):
    hide(star, curator, ben)
    lead_with(star, "ab")

    assert Desk(curator).candidates == "bde"


def test_second_curator_gets_none_of_a_screens_pairs(star, curator, ben):
    Desk(curator)

    assert Desk(ben).item == star.item("xy")


def test_skipped_screen_goes_whole_and_comes_back_as_it_was(star, curator):
    desk = Desk(curator)

    desk.send(desk.url("skip", desk.item.pk), seen=desk.page.context["seen"])
    assert desk.item == star.item("xy")
    desk.undo()

    assert (desk.item, desk.candidates) == (star.item("ab"), "cbde")


def test_retry_records_nothing_more_even_after_an_undo(star, curator):
    desk = Desk(curator)
    send = desk.ticking("bc")
    send()
    send()
    assert desk.notice.startswith("Saved")
    assert Decision.objects.count() == 4

    desk.undo()
    send()

    assert "not saved" in desk.notice
    assert not Judgement.objects.exists()


def test_candidates_that_changed_or_were_settled_meanwhile_are_left_out(star, curator, ben):
    desk = Desk(curator)
    star.decide("ad", names.DIFFERENT, ben)
    star.add("c", product_type="Home", brand="Other")
    star.add("e", product_type="Home", price="12")

    desk.settle("bcd")

    assert star.groups() == ["ab", "c", "d", "e", "x", "y"]
    assert "were left out" in desk.notice


def test_nothing_is_saved_when_the_product_itself_has_changed(star, curator, ben):
    desk = Desk(curator)
    star.decide("ae", names.SAME, ben)

    desk.settle("bc")

    assert "not saved" in desk.notice
    assert star.groups() == ["ae", "b", "c", "d", "x", "y"]
    lead_with(star, "ab")  # its keys may have made it blind when it was asked anew
    assert Desk(curator).candidates == "cbd"


def test_candidates_that_were_decided_apart_cannot_both_be_the_same(star, curator):
    star.label(("bc", 0))
    lead_with(star, "ab")
    desk = Desk(curator)
    assert desk.ticked == "c"
    assert "Decided: not 1" in desk.page.text

    refused = desk.settle("bc")

    assert refused.status_code == 409
    assert "“Offer b” and “Offer c” are different products" in refused.text
    assert Judgement.objects.count() == 1


def test_two_candidates_that_seem_variants_are_not_both_ticked(star, curator):
    star.compare("bc", 0.01, conflict=Conflict.VETO)

    assert Desk(curator).ticked == "c"


def test_two_unlike_offers_of_one_seller_are_not_both_ticked(star, curator):
    Offer.objects.filter(external_id="b").update(seller=star.offer("c").seller)
    star.compare("bc", 0.2)

    assert Desk(curator).ticked == "c"


def test_row_that_was_not_shown_or_cannot_be_read_decides_nothing(star, curator):
    desk = Desk(curator)
    shown = f"{desk.lines['b'].token}:different"
    unshown = "{}:{}:{}:same".format(*star.keys("xy"), "0" * 16)

    for rows in ([shown, "junk"], [shown, shown], [unshown], [f"{desk.lines['b'].token}:unclear"]):
        assert desk.prepared(row=rows)().status_code == 409
    assert not Decision.objects.exists()

    desk.prepared(row=[shown, unshown])()
    assert not star.together("x", "y")


def test_longer_screen_takes_no_more_queries(star, curator):
    desk = Desk(curator)
    few = queries_for(desk.client, desk.url("queue"))
    star.add("fghij")
    star.scores(af=0.5, ag=0.5, ah=0.5, ai=0.5, aj=0.5)
    star.regroup()
    lead_with(star, "ab")

    assert queries_for(desk.client, desk.url("queue")) == few
    assert len(Desk(curator).lines) == 9


def test_a_different_that_can_move_no_offer_costs_few_queries(
    star, curator, django_assert_max_num_queries
):
    lead_with(star, "ab")
    desk = Desk(curator, view=SINGLY)

    with django_assert_max_num_queries(80):
        desk.answer(names.DIFFERENT)

    assert "Saved" in desk.notice
