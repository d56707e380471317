import pytest

from engines.runs.culprits.halving import MOST_CULPRITS, culprits


def failing_on(bad, tried=None):
    def trial(items):
        if tried is not None:
            tried.append(items)
        return next((f"error {item}" for item in items if item in bad), "")

    return trial


def test_culprits_among_many_are_found_in_few_trials():
    tried = []

    found = culprits(failing_on({7, 9001}, tried), range(10_000), witnesses=[])

    assert found == {7: "error 7", 9001: "error 9001"}
    assert len(tried) < 50


@pytest.mark.parametrize("suspects", [1, 3, 5000])
def test_fault_that_fails_everything_is_blamed_on_nothing(suspects):
    assert not culprits(lambda items: "bug", range(suspects), witnesses=[-1])


def test_sole_suspect_is_blamed_once_a_witness_passes():
    assert culprits(failing_on({1}), [1], witnesses=[2]) == {1: "error 1"}


def test_batch_that_fails_only_by_its_size_has_no_culprit():
    assert not culprits(lambda items: "memory" * (len(items) > 4), range(64), witnesses=[])


def test_one_search_blames_only_so_many():
    assert len(culprits(failing_on(range(500)), range(1000), witnesses=[])) == MOST_CULPRITS
