from dataclasses import replace

import numpy as np
import pytest

from matcher.core.automation.thresholds import PRACTICALLY_CERTAIN, Automation

PROBABILITIES = np.r_[np.full(900, 0.9995), np.linspace(0.5, 0.999, 300)]
TARGET = 0.99


def automation(answers=1000, audits=()):
    return replace(Automation.estimate(PROBABILITIES, answers=answers), audits=audits)


def test_answers_earn_a_threshold_below_practical_certainty():
    none, few, some, many = (automation(count).threshold(TARGET) for count in (0, 49, 50, 1000))

    assert PRACTICALLY_CERTAIN == none == few > some > many


@pytest.mark.parametrize("target", [0.95, 0.99, 0.998])
def test_the_merges_above_the_threshold_are_expected_to_meet_the_target(target):
    merged = PROBABILITIES[automation().threshold(target) <= PROBABILITIES]

    assert merged.mean() >= target


def test_nothing_merges_without_an_estimate_or_under_a_target_of_one():
    assert Automation().threshold(TARGET) is None
    assert automation().threshold(1) is None


def test_an_error_that_the_target_allows_changes_nothing():
    audits = [(0.999, True)] * 99 + [(0.999, False)]

    assert automation(audits=audits).threshold(TARGET) == automation().threshold(TARGET)


def test_surprising_errors_stop_automation():
    audits = [(0.999, True)] * 17 + [(0.999, False)] * 3

    assert automation(audits=audits).threshold(TARGET) is None


def test_after_surprising_errors_only_what_audits_bear_out_merges():
    audits = [(0.9995, True)] * 120 + [(0.98, False)] * 8

    assert automation(audits=audits).threshold(TARGET) == 0.9995
