"""Which answers wait for one another."""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from random import Random
from string import ascii_lowercase

import pytest
from django.db import connection

from common.errors import Refused
from matcher.models import Judgement, Merge, Question
from matcher.review.questions import top_up
from matcher.store import neighbourhoods
from reviews.models import Decision
from reviews.selectors import open_items
from reviews.services import record_batch, undo_decision
from sortiment.ops.doctor import invariants
from tests.support.desk import Desk, lead_with
from tests.support.installation import wait_until
from tests.support.threads import PATIENCE, at_once, in_thread, must_wait, stalled

pytestmark = pytest.mark.django_db(transaction=True)
side_by_side = pytest.mark.skipif(connection.vendor == "sqlite", reason="It has one writer.")


@pytest.fixture
def two_departments(market):
    market.add("abcd", product_type="Books")
    market.add("wxyz", product_type="Toys")
    market.set(merge_at=0.9)
    market.scores(ab=0.6, bc=0.5, cd=0.5, wx=0.6, yz=0.5)
    market.regroup()
    return market


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT COUNT(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )
        return cursor.fetchone()[0]


@side_by_side
def test_an_answer_keeps_out_its_neighbours_runs_imports_and_undo_but_no_other_answer(
    two_departments, curator, admin
):
    market = two_departments
    lead_with(market, "wx")
    desk, earlier = Desk(admin), market.decide("yz", "same", admin)

    with stalled(partial(market.decide, "ab", "same", curator)):
        assert not must_wait(lambda: desk.answer("same"))
        assert market.together(*"wx")
        assert must_wait(partial(market.decide, "cd", "same", admin))
        assert must_wait(market.regroup)
        assert must_wait(partial(market.add, "w", price="3"))
        assert must_wait(partial(undo_decision, decision_id=earlier.pk, curator=admin))

    assert market.groups() == ["ab", "c", "d", "wx", "yz"]


@side_by_side
def test_an_answer_waits_for_a_run(two_departments, curator):
    with stalled(two_departments.regroup):
        assert must_wait(partial(two_departments.decide, "wx", "same", curator))


@side_by_side
def test_answers_about_a_product_that_spans_departments_take_turns(two_departments, curator, admin):
    market = two_departments
    market.label(("aw", 1))

    with stalled(partial(market.decide, "ab", "same", curator)):
        later = in_thread(partial(market.decide, "wx", "same", admin))
        wait_until(someone_waits)
    later.result(PATIENCE)

    assert market.groups() == ["abwx", "c", "d", "y", "z"]


@side_by_side
def test_an_answer_that_sets_off_merges_further_away_waits_for_whoever_is_there(
    market, curator, admin
):
    market.add("abcdxy")
    market.set(merge_at=0.9)
    market.scores(ab=0.6, dx=0.1, xy=0.6)
    market.regroup()
    market.scores(ac=0.99, bc=0.99, cd=0.99)

    with stalled(partial(market.decide, "xy", "same", curator)):
        assert must_wait(partial(market.decide, "ab", "same", admin))
    market.decide("ab", "same", admin)

    assert market.together(*"abc")
    assert Decision.objects.count() == 2


@side_by_side
def test_merges_that_two_answers_set_off_get_labels_of_their_own(market, curator, admin):
    market.add("abcxyz")
    market.set(merge_at=0.9)
    market.scores(ab=0.6, xy=0.6)
    market.regroup()
    market.scores(ac=0.99, bc=0.99, xz=0.99, yz=0.99)

    with stalled(partial(market.decide, "ab", "same", curator)):
        later = in_thread(partial(market.decide, "xy", "same", admin))
        wait_until(someone_waits)
    later.result(PATIENCE)

    assert market.groups() == ["abc", "xyz"]
    assert Merge.objects.values("label").distinct().count() == 2


@side_by_side
def test_answers_side_by_side_do_not_wait_to_fill_the_same_place_in_the_queue(
    market, curator, admin, monkeypatch
):
    monkeypatch.setattr(top_up, "MOST_OPEN", 2)
    market.add("abcdefgh")
    market.scores(ab=0.5, cd=0.5, ef=0.5, gh=0.5)
    market.regroup()
    first, second = market.asked()

    with stalled(partial(market.decide, first, "same", curator)):
        assert not must_wait(partial(market.decide, second, "same", admin))
    [third] = market.asked()
    market.decide(third, "same", admin)

    assert {first, second, third, *market.asked()} == {"ab", "cd", "ef", "gh"}


@side_by_side
def test_an_answer_that_outgrows_its_locks_too_often_takes_the_whole_catalogs(
    two_departments, curator, admin, monkeypatch
):
    market = two_departments
    monkeypatch.setattr(neighbourhoods, "MOST_TRIES", 1)
    market.scores(bc=0.99, ac=0.99)

    with stalled(partial(market.decide, "ab", "same", curator)):
        assert must_wait(partial(market.decide, "wx", "same", admin))

    assert (market.together(*"abc"), Decision.objects.count()) == (True, 1)


@pytest.mark.concurrency
def test_answers_undo_runs_and_imports_at_once_keep_every_rule_and_never_deadlock(
    market, django_user_model
):
    names, random = ascii_lowercase, Random(0)
    market.add(names[::2], product_type="Books")
    market.add(names[1::2], product_type="Toys")
    market.set(merge_at=0.9)
    for left, right in [*pairwise(names), *(random.sample(names, 2) for _ in range(6))]:
        market.compare(left + right, random.choice([0.4, 0.5, 0.6, 0.7, 0.95]))
    market.regroup()

    def answer(curator):
        random = Random(curator.username)
        for _ in range(4):
            items = list(open_items("match").values_list("pk", flat=True))
            chosen = random.sample(items, min(len(items), random.choice([1, 2])))
            verdict = random.choice(["same", "different"])
            with suppress(Refused):
                given = record_batch(item_ids=chosen, curator=curator, verdict=verdict)
                if random.random() < 0.25:
                    undo_decision(decision_id=given[0].pk, curator=curator)

    team = [django_user_model.objects.create(username=f"curator{n}") for n in range(5)]
    at_once(
        *(partial(answer, curator) for curator in team),
        market.regroup,
        partial(market.add, names[::2], product_type="Books", price="5"),
    )

    assert Judgement.objects.count() > 5
    assert [rule.breach for rule in invariants._rules() if rule.culprits.exists()] == []
    asked = Question.objects.filter(is_open=True).values_list("left", "right")
    assert {item.offers for item in open_items("match")} == set(asked)
