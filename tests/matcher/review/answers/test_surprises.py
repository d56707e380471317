"""An answer against strong evidence holds, and a second curator is asked."""

import numpy as np
import pytest

from matcher.core.features.conflicts import Conflict
from matcher.review.answers.acts import load_answers
from matcher.store.offers import Offers
from reviews.models import ReviewItem
from reviews.second_review.agreement import disagreements, resolve
from reviews.services import record_decision


@pytest.fixture
def vetoed(market):
    market.set(second_review_share=0)
    market.add("abcd", product_type="Food")
    market.compare("ab", 0.4, conflict=Conflict.VETO)
    market.compare("cd", 0.4)
    market.regroup()
    return market


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague")


def twins():
    return list(ReviewItem.objects.exclude(first_answer=None))


def seconded(market):
    return len(load_answers(Offers.load(np.array(market.keys("abcd")))).seconded)


def test_only_a_surprising_answer_is_asked_again(vetoed, curator, colleague):
    surprising = vetoed.decide("ab", "same", curator)
    vetoed.decide("cd", "same", curator)

    assert vetoed.groups() == ["ab", "cd"]
    assert [twin.first_answer for twin in twins()] == [surprising]


@pytest.mark.parametrize("others", ["none", "an admin who never reviews", "another department's"])
def test_nobody_is_waited_for_who_would_not_come(vetoed, curator, django_user_model, others):
    if others == "an admin who never reviews":
        django_user_model.objects.create_user("boss", role="admin")
    elif others == "another department's":
        vetoed.add("z", product_type="Books")
        django_user_model.objects.create(
            username="far", departments=[vetoed.offer("z").category_id]
        )

    vetoed.decide("ab", "same", curator)

    assert not twins()


@pytest.mark.parametrize(("second", "count"), [("same", 1), ("different", 0)])
def test_it_is_seconded_when_the_colleague_agrees(vetoed, curator, colleague, second, count):
    first = vetoed.decide("ab", "same", curator)
    assert seconded(vetoed) == 0

    record_decision(item_id=first.twin.pk, curator=colleague, verdict=second)

    assert seconded(vetoed) == count


def test_an_admins_ruling_seconds_it_too(vetoed, curator, colleague, admin):
    first = vetoed.decide("ab", "same", curator)
    second = record_decision(item_id=first.twin.pk, curator=colleague, verdict="different")

    resolve(second=second, admin=admin, keep_first=True)

    assert seconded(vetoed) == 1


def test_variant_and_different_agree(vetoed, curator, colleague):
    vetoed.set(second_review_share=1)
    first = vetoed.decide("cd", "variant", curator)

    record_decision(item_id=first.twin.pk, curator=colleague, verdict="different")

    assert not disagreements().exists()
