from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from matcher.core.quality.metrics import Tally, TrueGroups, recall_at_precision


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4), min_size=1, max_size=20))
def test_counting_by_groups_equals_listing_every_pair(offers):
    found, products, sellers, known = np.array(offers).T
    pairs = [
        (a, b)
        for a, b in combinations(range(len(offers)), 2)
        if sellers[a] != sellers[b] and known[a] != known[b]
    ]
    claimed, true = ({(a, b) for a, b in pairs if by[a] == by[b]} for by in (found, products))

    truth = TrueGroups(products, sellers, known)

    assert truth.tally(found) == Tally(len(claimed), len(true), len(claimed & true))
    assert {tuple(sorted(pair)) for pair in truth.wrong_pairs(found)} == claimed - true
    assert {tuple(sorted(pair)) for pair in truth.missed_pairs(found)} == true - claimed


def test_equal_scores_are_one_step_and_a_barred_pair_is_never_found():
    scores, truth = np.array([0.9, 0.8, 0.8, np.nan]), np.array([True, True, False, True])

    assert recall_at_precision(scores, truth, 0.99) == 1 / 3
    assert recall_at_precision(scores, truth, 0.5) == 2 / 3
    assert recall_at_precision(np.full(4, np.nan), truth, 0.5) == 0
