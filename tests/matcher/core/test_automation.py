from dataclasses import replace

import numpy as np
import pytest

from matcher.core.automation.backoff import Audit
from matcher.core.automation.cells import Cell, Kind
from matcher.core.automation.thresholds import (
    PRACTICALLY_CERTAIN,
    UNTRIED,
    Automation,
    Record,
)
from matcher.core.model.decision import EXPLAINED

PROBABILITIES = np.r_[np.full(900, 0.9995), np.linspace(0.5, 0.999, 300)]
TARGET = 0.99
FOOD, BOOKS, TOYS = (Cell(department, Kind.WORDING) for department in (1, 2, 3))


def automation(answers=1000, audits=(), records=()):
    estimate = Automation.estimate(PROBABILITIES, answers=answers)
    return replace(estimate, audits=audits, records=records)


def audits(cell, *, right=0, wrong=0, at=0.999):
    return [Audit(at, number < right, *cell) for number in range(right + wrong)]


def threshold(cell, *checked):
    return automation(audits=[each for some in checked for each in some]).threshold(TARGET, cell)


def test_answers_earn_a_threshold_below_practical_certainty():
    none, few, some, many = (automation(count).threshold(TARGET) for count in (0, 49, 100, 1000))

    assert PRACTICALLY_CERTAIN == none == few > some > many


@pytest.mark.parametrize("target", [0.95, 0.99, 0.998])
def test_the_merges_above_the_threshold_are_expected_to_meet_the_target(target):
    merged = PROBABILITIES[automation().threshold(target) <= PROBABILITIES]

    assert merged.mean() >= target


def test_nothing_merges_without_an_estimate_or_under_a_target_of_one():
    assert Automation().threshold(TARGET) is None
    assert automation().threshold(1) is None


def test_a_large_department_needs_answers_of_its_own_and_a_small_one_borrows():
    earned = automation(
        records=[
            Record(*FOOD, answers=1000, believed=200, wrong=3, expected=4, share=0.58),
            Record(*BOOKS, answers=0, share=0.4),
            Record(*TOYS, answers=0, share=0.02),
        ]
    )

    food, books, toys = (earned.threshold(TARGET, cell) for cell in (FOOD, BOOKS, TOYS))

    assert food == toys < PRACTICALLY_CERTAIN < books == UNTRIED < EXPLAINED


def test_a_department_where_the_model_was_too_sure_earns_less():
    records = [
        Record(*cell, answers=500, believed=100, wrong=wrong, expected=4, share=0.5)
        for cell, wrong in ((FOOD, 20), (BOOKS, 1))
    ]
    earned = automation(records=records)

    assert earned.threshold(TARGET, FOOD) > earned.threshold(TARGET, BOOKS)


def test_answers_that_tried_no_likely_pair_earn_nothing_beyond_proofs():
    earned = automation(records=[Record(*FOOD, answers=1000, believed=2, share=1)])

    assert earned.threshold(TARGET, FOOD) == UNTRIED


def test_an_error_that_the_target_allows_changes_nothing():
    assert threshold(FOOD, audits(FOOD, right=100, wrong=1)) == threshold(FOOD)


def test_automation_backs_off_by_degrees():
    none, one, two, three = (threshold(FOOD, audits(FOOD, right=17, wrong=n)) for n in range(4))

    assert none < one < two < EXPLAINED
    assert three is None


@pytest.mark.parametrize("wrong", [1, 2, 20])
def test_errors_cost_no_other_department_and_no_identifier(wrong):
    failed = audits(FOOD, wrong=wrong)

    for cell in BOOKS, Cell(FOOD.department, Kind.IDENTIFIER):
        assert threshold(cell, failed) == threshold(cell)


def test_errors_all_over_stop_the_small_departments_but_not_one_that_audits_vouch_for():
    scattered = [audits(Cell(number, Kind.WORDING), right=2, wrong=1) for number in (7, 8, 9)]
    sound = audits(BOOKS, right=60)

    assert threshold(TOYS, *scattered, sound) is None
    assert threshold(BOOKS, *scattered, sound) == threshold(BOOKS)


def test_after_surprising_errors_only_what_audits_bear_out_merges():
    checked = audits(FOOD, right=120, at=0.9995), audits(FOOD, wrong=8, at=0.98)

    assert threshold(FOOD, *checked) == 0.9995
