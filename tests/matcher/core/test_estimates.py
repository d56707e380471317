"""The estimates against a truth that is known because it was invented."""

import numpy as np
import pytest

from matcher.core.automation.backoff import Audit
from matcher.core.graph import Graph, no_pairs, pair_keys
from matcher.core.quality.estimates import Estimator, count_pairs

PAIRS = 2000


def counts(*, merged, found=1.0, barcoded=0.0, unmerged_at=0.5):
    """Each product has two offers. Shares of the products are merged, and were compared at all."""
    rng, first = np.random.default_rng(0), 2 * np.arange(PAIRS)
    place = np.arange(PAIRS) / PAIRS
    products = np.repeat(first, 2)
    products[first[place >= merged] + 1] += 1
    compared = first[place < found]
    probabilities = np.where(place < merged, 0.999, unmerged_at)[place < found]
    every = count_pairs(
        Graph(np.arange(2 * PAIRS) % 2, pair_keys(compared, compared + 1)),
        probabilities,
        probabilities,
        products=products,
        by_score=products,
        barcodes=np.repeat(first + 1, 2) * (rng.random(2 * PAIRS) < barcoded),
        apart=no_pairs(),
    )
    return every.over(np.ones(2 * PAIRS, bool))


def estimates(whole, audits=(), samples=(), calibrated=True):
    estimator = Estimator(whole, audits, samples, calibrated=calibrated)
    precision = estimator.precision(whole)
    return precision, estimator.recall(whole, precision)


def test_without_evidence_there_is_no_estimate():
    assert estimates(counts(merged=0.5), calibrated=False) == (None, None)


def test_audits_outweigh_a_model_that_is_too_sure():
    audits = [Audit(0.999, number % 5 > 0) for number in range(400)]

    precision, _ = estimates(counts(merged=0.5), audits)

    assert precision.low < 0.8 < precision.estimate < 0.83 < precision.high


def test_barcodes_reveal_the_matches_that_were_never_compared():
    _, recall = estimates(counts(merged=0.3, found=0.6, barcoded=0.5))

    assert recall.estimate == pytest.approx(0.3, abs=0.03)
    assert recall.low < 0.3 < recall.high


def test_a_sample_of_unmerged_pairs_corrects_the_models_expectation():
    whole = counts(merged=0.4, unmerged_at=0.5)
    all_matches = [Audit(0.5, True)] * 200

    believed, corrected = (estimates(whole, samples=each)[1] for each in ((), all_matches))

    assert believed.estimate == pytest.approx(0.4 / 0.7, abs=0.01)
    assert corrected.low < 0.4 < corrected.estimate < 0.42
    assert corrected.high - corrected.low < believed.high - believed.low


def test_the_duplicates_left_are_those_that_the_scores_expect():
    assert counts(merged=0.4, unmerged_at=0.25).duplicates == pytest.approx(0.6 * PAIRS * 0.25)


def test_a_failing_department_shows_as_such_and_taints_no_other():
    whole = counts(merged=0.5)
    failed = [Audit(0.999, number > 3, department=1) for number in range(9)]
    sound = [Audit(0.999, True, department=2)] * 5
    estimator = Estimator(whole, [*failed, *sound], (), calibrated=True)

    bad, unchecked, good = (estimator.precision(whole, own) for own in (failed, [], sound))

    assert bad.estimate < 0.7
    assert min(unchecked.estimate, good.estimate) > 0.99


def test_a_department_without_audits_borrows_errors_that_are_everywhere():
    whole = counts(merged=0.5)
    audits = [Audit(0.999, n > 0, department=place) for place in range(1, 20) for n in range(5)]

    assert Estimator(whole, audits, (), calibrated=True).precision(whole, []).estimate < 0.9
