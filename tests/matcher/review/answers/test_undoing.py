"""Undoing answers gives back the products that there were, and touches no others."""

import random
from itertools import combinations

import pytest

from catalog.models import Move
from matcher.models import Judgement, Merge
from tests.support.arranging import appeal, merge, split, undo, undo_all_of
from tests.support.versions import version

SURE, UNSURE = 0.95, 0.5


@pytest.fixture
def market(market):
    market.add("abcdefgh")
    market.set(merge_at=0.9, review_at=0.01, audit_share=0)
    return market


def run(market, **scores):
    market.scores(**scores)
    market.regroup()
    return market.groups()


def answers(market, curator, count, *, prefix="x"):
    """So many answers of "different", about offers of their own."""
    pairs = [(f"{prefix}{number}l", f"{prefix}{number}r") for number in range(count)]
    market.add([name for pair in pairs for name in pair])
    for pair in pairs:
        market.compare(pair, UNSURE)
    market.regroup()
    return [market.decide(pair, "different", curator) for pair in pairs]


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(("count", "trained"), [(1, True), (4, True), (10, False)])
def test_undoing_answers_parts_what_was_merged_on_their_strength(
    market, curator, count, trained, order
):
    version()
    run(market, ab=SURE, de=SURE)
    given = answers(market, curator, count)
    before = market.product_ids()
    if trained:
        version()
    run(market, cd=SURE, ce=SURE, gh=SURE)

    for decision in order(given):
        undo(decision)
    run(market, ab=UNSURE, cd=UNSURE, ce=UNSURE)

    assert market.product_ids() == before | {"h": before["g"]}, "the next model merges gh too"


def test_undoing_one_answer_of_many_parts_no_other_product(market, curator):
    version()
    given = answers(market, curator, 4)
    version()
    run(market, cd=SURE)
    before = market.product_ids()

    undo(given[-1])
    run(market, cd=UNSURE)

    assert market.product_ids() == before


def test_undoing_an_old_answer_leaves_what_later_models_merged(market, curator):
    version()
    [old] = answers(market, curator, 1)
    version()
    run(market, ab=SURE)
    answers(market, curator, 2, prefix="y")
    version()
    run(market, cd=SURE)

    undo(old)
    run(market, ab=UNSURE, cd=UNSURE)

    assert (market.together(*"ab"), market.together(*"cd")) == (False, True)


def test_undoing_an_appeal_parts_what_a_model_learned_from_it_alone(market, curator):
    version()
    run(market, ab=SURE, ac=SURE, bc=SURE)
    before = market.product_ids()
    decision = appeal(market, "a", curator)
    version()
    run(market, gh=SURE)

    undo(decision)
    run(market, gh=UNSURE)

    assert market.product_ids() == before


@pytest.fixture
def freed(market, curator):
    """An answer that parts b from a, and so lets it join c."""
    run(market, ab=0.99, bc=SURE, ac=0.01)
    market.before = market.product_ids()
    decision = split(market, "a", curator)
    assert market.groups()[:2] == ["a", "bc"]
    return decision


def test_a_merge_that_forms_during_an_answer_stands(market, freed):
    assert run(market, bc=UNSURE)[:2] == ["a", "bc"]


def test_a_merge_that_forms_during_an_answer_goes_with_its_undoing(market, freed):
    undo(freed)

    assert market.product_ids() == market.before
    assert Merge.objects.count() == 2


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("singly", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_an_admin_undoes_a_split_in_one_step(
    market, curator, admin, monkeypatch, seed, singly, paused
):
    monkeypatch.setattr("reviews.history.undoing.BATCH_SIZE", 2)
    chance = random.Random(seed)
    run(market, **{a + b: chance.uniform(0.96, 1) for a, b in combinations("abcdef", 2)})
    before = market.product_ids()
    split(market, chance.sample("abcdef", 3), curator, singly=singly)
    version()
    run(market, **{a + b: chance.random() for a, b in combinations("abcdef", 2)})
    market.set(paused=paused)
    last = Move.objects.latest("pk").pk

    undo_all_of(curator, admin)

    assert market.product_ids() == before
    reached = Move.objects.filter(pk__gt=last).values_list("to_product__public_id", flat=True)
    assert set(reached) == {before["a"]}


@pytest.mark.parametrize("act", ["merge", "split"])
def test_during_a_pause_offers_that_came_since_stay_with_their_side(market, curator, act):
    if act == "merge":
        run(market, ab=SURE, cd=SURE)
        decision, groups = merge(market, "ac", curator), ["ab", "cde"]
    else:
        run(market, **{a + b: SURE for a, b in combinations("abcd", 2)})
        decision, groups = split(market, "cd", curator), ["abcde"]
    run(market, ce=SURE, de=SURE)
    market.set(paused=True)

    undo(decision)

    assert market.groups() == [*groups, "f", "g", "h"]


def test_during_a_pause_an_undo_restores_a_product_whose_rest_had_joined_another(market, curator):
    run(market, cd=0.99, ac=SURE, ad=0.01)
    before = market.product_ids()
    decision = split(market, "d", curator)
    assert market.together(*"ac")
    market.set(paused=True)

    undo(decision)

    assert market.product_ids() == before


def test_undoing_all_of_a_curators_answers_reaches_one_that_a_later_one_had_replaced(
    market, curator, admin
):
    before = market.product_ids()
    merge(market, "ab", curator)
    split(market, "b", curator)

    undo_all_of(curator, admin)

    assert market.product_ids() == before
    assert not Judgement.objects.exists()
