from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from access.models import User
from reviews import selectors, services, stamps
from reviews.leases import lease_next, skip_item
from reviews.models import Decision, Skip
from reviews.services import record_batch

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]

FRUIT = [f"fruit {number}" for number in range(40)]


@pytest.fixture
def curators():
    return [User.objects.create_user(f"curator{number}") for number in range(6)]


def together(*calls):
    """Each call's result or refusal, all started at once on connections of their own."""
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except services.AlreadyDecided as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def decide(item, curator):
    return services.record_decision(item_id=item.pk, curator=curator, verdict="ripe")


def test_curators_arriving_together_get_different_items(ask, curators):
    items = ask(*FRUIT)

    leased = together(*(partial(lease_next, kind="toy", curator=each) for each in curators))

    assert set(leased) == set(items[: len(curators)])


def test_curators_who_load_ahead_and_send_twice_lose_and_double_nothing(ask, curators, toy):
    ask(*FRUIT)

    def work(curator):
        answered = []
        while item := lease_next(kind="toy", curator=curator):
            answer = {"item_ids": [item.pk], "seen": stamps.stamps_of([item.pk]), "detail": {}}
            lease_next(kind="toy", curator=curator, after=[item.pk])
            for _ in range(2):
                record_batch(curator=curator, verdict="ripe", **answer)
            answered.append((item.key, curator.pk))
        return answered

    answers = [each for tab in together(*(partial(work, c) for c in curators)) for each in tab]

    assert sorted(Decision.objects.values_list("item__key", "curator")) == sorted(answers)
    assert len(answers) == len(toy.applied) == len(FRUIT)


def test_only_one_of_simultaneous_answers_counts(ask, curators, toy):
    [fig] = ask("fig")

    outcomes = together(*(partial(decide, fig, curator) for curator in curators))

    assert [each for each in outcomes if isinstance(each, Decision)] == [Decision.objects.get()]
    assert len(toy.applied) == 1


def test_simultaneous_repeats_skip_decide_and_undo_once(ask, ana, toy):
    [fig] = ask("fig")

    together(*[partial(skip_item, item=fig, curator=ana)] * 4)
    assert Skip.objects.count() == 1

    [decision] = set(together(*[partial(decide, fig, ana)] * 4))
    together(*[partial(services.undo_decision, decision_id=decision.pk, curator=ana)] * 4)

    assert (len(toy.applied), len(toy.reverted), Decision.objects.count()) == (1, 1, 2)


def test_team_clears_a_queue_that_a_worker_keeps_reordering(ask, curators):
    ask(*FRUIT)

    def work(curator):
        while item := lease_next(kind="toy", curator=curator):
            decide(item, curator)

    def reorder():
        for turn in range(10):
            ask(*FRUIT[turn:], *FRUIT[:turn])

    outcomes = together(reorder, *(partial(work, curator) for curator in curators))

    assert not any(outcomes), "two curators had the same item"
    assert sorted(Decision.objects.values_list("item__key", flat=True)) == sorted(FRUIT)
    assert not selectors.open_items("toy").exists()
