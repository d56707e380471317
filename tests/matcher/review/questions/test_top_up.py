"""Only the most valuable questions are open."""

from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Seller
from console.overview import workload
from matcher.models import Question
from matcher.review.questions import top_up
from reviews.models import ReviewItem
from reviews.services import undo_decision


@pytest.fixture
def crowded(market, monkeypatch):
    """Room for three pairs, and for one of each department."""
    monkeypatch.setattr(top_up, "MOST_OPEN", 3)
    monkeypatch.setattr(top_up, "MOST_RESERVED", 1)
    market.add("abcdefghij", product_type="Food")
    market.scores(ab=0.5, cd=0.5, ef=0.5, gh=0.06, ij=0.06)
    market.regroup()
    return market


def test_the_others_wait_without_an_item(crowded):
    assert sorted(crowded.asked()) == ["ab", "cd", "ef"]
    assert (Question.objects.count(), ReviewItem.objects.count()) == (5, 3)


def test_days_to_clear_count_those_that_wait(crowded, curator):
    crowded.decide("ab", "same", curator)

    [pairs] = workload.backlogs(workload.waiting())

    assert (pairs.open, pairs.days_to_clear) == (3, 4)


def test_answers_top_the_queue_up_until_it_ends(crowded, curator):
    lengths = []
    while asked := crowded.asked():
        lengths.append(len(asked))
        crowded.decide(asked[0], "different", curator)

    assert lengths == [3, 3, 3, 2, 1]


def test_a_better_question_takes_the_place_of_the_weakest(crowded):
    crowded.scores(ab=0.06, gh=0.5)
    crowded.regroup()

    assert sorted(crowded.asked()) == ["cd", "ef", "gh"]


def test_a_question_on_somebodys_screen_stays_open(crowded, curator):
    soon = timezone.now() + timedelta(minutes=5)
    ReviewItem.objects.filter(pk=crowded.item("ab").pk).update(leased_to=curator, leased_until=soon)

    crowded.scores(ab=0.06, gh=0.5)
    crowded.regroup()

    assert sorted(crowded.asked()) == ["ab", "cd", "ef", "gh"]


def test_an_undone_answer_is_open_however_full_the_queue(crowded, curator):
    decision = crowded.decide("ab", "same", curator)

    undo_decision(decision_id=decision.pk, curator=curator)
    crowded.regroup()

    assert "ab" in crowded.asked()


def test_every_department_keeps_its_best_question(crowded):
    crowded.add("wxyz", product_type="Books > Novels")
    crowded.scores(wx=0.051, yz=0.051)
    crowded.regroup()

    assert len(crowded.asked()) == 4
    assert crowded.asked()[-1] in ("wx", "yz")


def test_no_suspended_sellers_question_is_opened(crowded, curator):
    Seller.objects.filter(name__in=("shop-g", "shop-i")).update(suspended_at=timezone.now())

    crowded.decide("ab", "different", curator)

    assert sorted(crowded.asked()) == ["cd", "ef"]
