from functools import partial

import pytest

from common.errors import Refused
from matcher.models import Judgement
from matcher.pipeline import around_changes
from tests.support.threads import PATIENCE, at_once, in_thread

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]


def try_to_decide(market, pair, verdict, curator):
    try:
        market.decide(pair, verdict, curator)
    except Refused:
        return False
    return True


def test_two_curators_merging_through_one_offer_make_one_product(market, curator, admin):
    market.add("abc")
    market.scores(ab=0.5, bc=0.5)
    market.regroup()
    oldest = market.product_ids()["a"]

    at_once(
        partial(market.decide, "ab", "same", curator), partial(market.decide, "bc", "same", admin)
    )

    assert set(market.product_ids().values()) == {oldest}
    assert market.asked() == []


def test_of_two_answers_that_cannot_both_hold_one_is_refused(market, curator, admin):
    market.add("abc")
    market.scores(ab=0.5, bc=0.5)
    market.label(("ac", 0))
    market.regroup()

    accepted = at_once(
        partial(try_to_decide, market, "ab", "same", curator),
        partial(try_to_decide, market, "bc", "same", admin),
    )

    assert sorted(accepted) == [False, True]
    assert market.groups() == (["ab", "c"] if accepted[0] else ["a", "bc"])


def test_a_decision_made_during_a_run_survives_it(trained, product, right_answers, monkeypatch):
    score = around_changes.judge_pairs

    def score_then_decide(*pairs, of):
        score(*pairs, of=of)
        in_thread(partial(trained.label, (product[:2], 0))).result(PATIENCE)

    trained.label(*right_answers(trained.queue()[:1]))
    monkeypatch.setattr(around_changes, "judge_pairs", score_then_decide)

    trained.run()

    assert Judgement.objects.count() == 2
    assert not trained.together(*product[:2])


def test_a_decision_racing_with_a_regrouping_survives_it(market, curator):
    market.add("abc")
    market.scores(ab=0.8, ac=0.85, bc=0.7)
    market.regroup()
    market.set(merge_at=0.5)

    at_once(market.regroup, partial(market.decide, "ab", "different", curator))

    assert market.groups() == ["ac", "b"]
