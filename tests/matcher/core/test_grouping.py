import random
from itertools import combinations

import numpy as np
import pytest

from matcher.core.clustering.consistency import Ledger
from matcher.core.clustering.linkage import plan_groups
from matcher.core.graph import Graph, Knowledge, members_of, pair_keys


def keys(pairs):
    return pair_keys(*np.array(sorted(pairs), np.int64).reshape(-1, 2).T)


def plan(count, scores, *, same=(), different=(), imported=None, sellers=None, relisting=1.0):
    return plan_groups(
        Graph(np.array(sellers or range(count)), keys(scores)),
        np.array([scores[pair] for pair in sorted(scores)]),
        known=Knowledge(np.array(imported or [0] * count), keys(same), keys(different)),
        thresholds=np.full(count, 0.6),
        relisting=np.full(count, relisting),
    )


def groups(*args, **options):
    return sorted(members_of(plan(*args, **options)).values())


def random_scores(rng, count):
    return {
        pair: rng.random() ** 0.3 for pair in combinations(range(count), 2) if rng.random() < 0.7
    }


def test_one_strong_pair_does_not_chain_two_products():
    weak = dict.fromkeys([(0, 2), (0, 3), (1, 3)], 0.1)

    assert groups(4, {(0, 1): 0.99, (2, 3): 0.99, (1, 2): 0.95, **weak}) == [[0, 1], [2, 3]]


def test_a_pair_that_was_never_scored_weighs_less_than_a_no():
    chain = {(0, 1): 0.99, (1, 2): 0.98}

    assert groups(3, chain) == [[0, 1, 2]]
    assert groups(3, {**chain, (0, 2): 0}) == [[0, 1], [2]]


def test_a_popular_product_forms_from_a_sample_of_its_pairs():
    rng = random.Random(0)
    scores = {pair: 0.99 for pair in combinations(range(120), 2) if rng.random() < 0.6}

    assert groups(120, scores) == [list(range(120))]


def test_a_seller_who_never_lists_twice_keeps_a_second_offer_out():
    scores = {(0, 1): 0.95, (0, 2): 0.8, (1, 2): 0.8}

    assert groups(3, scores, sellers=[1, 2, 2]) == [[0, 1, 2]]
    assert groups(3, scores, sellers=[1, 2, 2], relisting=0.01) == [[0, 1], [2]]


def test_proven_pairs_chain_a_huge_product_together_and_likely_ones_do_not():
    chain = [(a, b) for a in range(300) for b in range(a + 1, min(a + 5, 300))]

    assert len(groups(300, dict.fromkeys(chain, 0.999))) == 1
    assert len(groups(300, dict.fromkeys(chain, 0.6))) > 10


def test_decisions_hold_whatever_the_scores_and_the_imported_products():
    for seed in range(200):
        rng, count = random.Random(seed), 10
        truth = [rng.randrange(4) for _ in range(count)]
        judged = rng.sample(list(combinations(range(count), 2)), 7)
        same = [(a, b) for a, b in judged if truth[a] == truth[b]]
        different = set(judged) - set(same)
        imported = [rng.choice([0, 0, 1, 2]) for _ in range(count)]

        found = plan(
            count, random_scores(rng, count), same=same, different=different, imported=imported
        )

        assert [(a, b) for a, b in judged if found[a] == found[b]] == same, seed


def test_scores_never_join_or_split_imported_products():
    for seed in range(200):
        rng, count = random.Random(seed), 10
        imported = [rng.choice([0, 0, 1, 2, 3]) for _ in range(count)]

        found = plan(count, random_scores(rng, count), imported=imported)

        for a, b in combinations(np.flatnonzero(imported), 2):
            assert (found[a] == found[b]) == (imported[a] == imported[b]), seed


@pytest.fixture
def ledger():
    ledger = Ledger()
    for left, right, same in (1, 2, True), (3, 4, False), (2, 3, True), (4, 5, True):
        ledger.record(left, right, same=same)
    return ledger


def test_the_ledger_names_the_decision_that_rules_a_verdict_out(ledger):
    assert sorted(ledger.contradiction(1, 5, same=True)) == [3, 4]
    assert ledger.contradiction(1, 3, same=False) == (1, 3)


def test_the_ledger_accepts_what_follows_and_leaves_the_rest_open(ledger):
    assert ledger.contradiction(1, 3, same=True) is None
    assert ledger.contradiction(1, 5, same=False) is None
    assert ledger.settles(1, 5)
    assert not ledger.settles(1, 6)
