"""Pairwise precision and recall of the products as they stand, without a truth file.

Pairs are of different sellers' offers. Every count is a sum over some offers, so that a
department is estimated as the whole catalog is.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv

from common.arrays import Flags, Floats, Ints
from matcher.core.automation.backoff import Audit
from matcher.core.automation.cells import contradict, find_failing
from matcher.core.automation.thresholds import LOWEST_THRESHOLD
from matcher.core.clustering.closure import WORTH_COMPARING, mean_between
from matcher.core.clustering.linkage import FAIR_SAMPLE
from matcher.core.clustering.partitions import in_both, part_sizes
from matcher.core.graph import Graph, split_keys

TAILS = np.array([0.025, 0.975])
# The model's own expectation counts as so many audits, and as so many matches found in the sample
# of unmerged pairs: with labels to calibrate it, and without.
PRIOR_AUDITS, PRIOR_MATCHES = {True: 40, False: 2}, {True: 8, False: 1}
# Audits that contradict this, and the model too, leave little of its word.
USUAL_PRECISION = 0.99
# Without calibration, it takes so many answers to say anything.
FEWEST_CHECKS = 10
# Barcodes measure recall once so many pairs share one. A department borrows as many from the whole.
BARCODE_PAIRS = 50
# Offers with a barcode are never quite a random sample. As a standard error of the log.
BARCODE_BIAS = 0.04


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: float, bounds: Floats) -> "Estimate":
        values = np.clip([estimate, min(estimate, *bounds), max(estimate, *bounds)], 0, 1)
        return cls(*values.round(4).tolist())


@dataclass(frozen=True)
class Counts:
    """Numbers of pairs, for each offer or summed."""

    merged: Floats
    by_score: Floats  # those of them that nobody vouches for
    wrong: Floats  # expected among those
    missed_likely: Floats  # expected matches among the unmerged pairs...
    missed_unlikely: Floats  # ...and among those that are sampled
    alike: Floats  # expected matches by texts and photos alone, merged or not...
    alike_with_barcodes: Floats  # ...and among the pairs with two barcodes
    same_barcode: Floats
    duplicates: Floats  # not pairs, but the products that would be merged away

    def over(self, offers: Flags) -> "Counts":
        return Counts(*(getattr(self, each.name)[offers].sum() for each in fields(self)))


def pairs_within(groups: Ints, sellers: Ints) -> Floats:
    """For each offer, half of its pairs with other sellers' offers in its group."""
    return (part_sizes(groups) - part_sizes(in_both(groups, sellers))) / 2


def count_pairs(
    graph: Graph,
    probabilities: Floats,
    likeness: Floats,
    *,
    products: Ints,
    by_score: Ints,
    barcodes: Ints,
    apart: Ints,
) -> Counts:
    """`by_score` are the clusters that runs merged, `barcodes` is 0 for none, and `apart` has the
    keys of products that were judged to differ. `likeness` is a probability that saw no barcode.
    """
    count, left, right = len(products), graph.left, graph.right

    def per_offer(values: Floats) -> Floats:
        return np.bincount(np.r_[left, right], np.tile(values, 2), count) / 2

    inside = by_score[left] == by_score[right]
    compared = np.bincount(by_score[left], inside, count)
    errors = np.bincount(by_score[left], inside * (1 - probabilities), count) / compared.clip(min=1)
    scored = pairs_within(by_score, graph.sellers)

    keys, link_of, means = mean_between(graph, probabilities, products)
    (one, other), counts = split_keys(keys), np.bincount(link_of, minlength=len(keys))
    sizes, merged = np.bincount(products), pairs_within(products, graph.sellers)
    possible = np.where(one == other, np.bincount(products, merged)[one], sizes[one] * sizes[other])
    # Large groups are compared on a sample, which stands for all their pairs.
    sampled = (
        (possible > 4 * FAIR_SAMPLE) & (2 * counts >= FAIR_SAMPLE) & (means >= WORTH_COMPARING)
    )
    weights = np.where(sampled, possible / counts, 1)[link_of]
    unmerged = (one != other) & ~np.isin(keys, apart)
    missed = weights * probabilities * unmerged[link_of]
    chances = np.bincount(link_of, missed, len(keys)) / possible.clip(min=1)
    both = (barcodes[left] > 0) & (barcodes[right] > 0)
    return Counts(
        merged=merged,
        by_score=scored,
        wrong=scored * errors[by_score],
        missed_likely=per_offer(missed * (probabilities >= LOWEST_THRESHOLD)),
        missed_unlikely=per_offer(missed * (probabilities < LOWEST_THRESHOLD)),
        alike=per_offer(weights * likeness),
        alike_with_barcodes=per_offer(weights * likeness * both),
        same_barcode=pairs_within(barcodes, graph.sellers) * (barcodes > 0),
        duplicates=(_duplicates(one, other, chances, len(sizes))[products] / sizes[products]),
    )


def _duplicates(one: Ints, other: Ints, chances: Floats, count: int) -> Floats:
    """A product that is one with n others is n / (n + 1) of a duplicate.

    The expectation of 1 / (n + 1) is the integral over t, from 0 to 1, of all (1 - t * chance).
    """
    ends, chances = np.r_[one, other], np.tile(chances.clip(max=1), 2)
    steps = (np.arange(20) + 0.5) / 20
    kept = [np.exp(np.bincount(ends, np.log1p(-t * chances), count)) for t in steps]
    return np.asarray(1 - np.mean(kept, axis=0))


class Estimator:
    """`audits` are of merges, and `samples` of unmerged pairs."""

    def __init__(
        self, whole: Counts, audits: Sequence[Audit], samples: Sequence[Audit], *, calibrated: bool
    ) -> None:
        self._whole, self._audits, self._samples = whole, audits, samples
        self._calibrated = calibrated
        checks = Counter(audit.department for audit in audits)
        wrong = Counter(audit.department for audit in audits if not audit.right)
        self._failing, _ = find_failing(
            {d: (wrong[d], n) for d, n in checks.items()}, USUAL_PRECISION
        )

    def precision(self, counts: Counts, audits: Sequence[Audit] | None = None) -> Estimate | None:
        """`audits` are those of a department, which starts from those of the sound others."""
        if not counts.merged or not (self._calibrated or len(self._audits) >= FEWEST_CHECKS):
            return None
        expected, prior = _share(counts.wrong, counts.by_score), PRIOR_AUDITS[self._calibrated]
        wrong, checks = _wrong(self._audits), len(self._audits)
        if audits is not None:
            usual = _share(self._whole.wrong, self._whole.by_score)
            own = {audit.department for audit in audits}
            others = [each for each in self._audits if each.department not in own | self._failing]
            excess = (_wrong(others) + prior * usual) / (len(others) + prior) - usual
            expected, prior = (
                max(expected + excess, 0),
                min(prior + len(others), PRIOR_AUDITS[True]),
            )
            wrong, checks = _wrong(audits), len(audits)
        if contradict(wrong, checks, min(1 - expected, USUAL_PRECISION)):
            prior = PRIOR_AUDITS[False]
        errors, checks = wrong + prior * expected, checks + prior
        bounds = betaincinv(errors + 0.5, checks - errors + 0.5, TAILS)
        share = _share(counts.by_score, counts.merged)
        return Estimate.of(1 - share * errors / checks, 1 - share * bounds)

    def recall(self, counts: Counts, precision: Estimate | None) -> Estimate | None:
        right = counts.merged * precision.estimate if precision else counts.merged - counts.wrong
        if self._whole.same_barcode >= BARCODE_PAIRS and self._whole.alike_with_barcodes:
            true = self._true_by_barcodes(counts)
        elif self._calibrated or len(self._samples) >= FEWEST_CHECKS:
            true = right + self._missed_by_sample(counts)
        else:
            return None
        if not (true := np.maximum(true, right))[0]:
            return None
        slack = np.array(precision[:0:-1]) / precision.estimate if precision and right else 1
        return Estimate.of(right / true[0], right / true[1:].clip(min=1e-9) * slack)

    def _true_by_barcodes(self, counts: Counts) -> Floats:
        """The estimate and its two bounds. Where both offers have a barcode, it tells how many true
        pairs there are for each that their texts suggest, those that were never compared included.
        """
        usual = self._whole.same_barcode / self._whole.alike_with_barcodes
        borrowed = BARCODE_PAIRS * (counts.same_barcode < self._whole.same_barcode)
        shared = counts.same_barcode + borrowed
        ratio = shared / (counts.alike_with_barcodes + borrowed / usual)
        rest = ratio * (counts.alike - counts.alike_with_barcodes)
        # A product's pairs are found or missed together, which about doubles the variance.
        error = 1.96 * np.sqrt(2 / shared + BARCODE_BIAS**2)
        return np.asarray(counts.same_barcode + rest * np.exp(error * np.array([0, -1, 1])))

    def _missed_by_sample(self, counts: Counts) -> Floats:
        """The estimate and its two bounds: the model's expectation, corrected by the sample."""
        prior = PRIOR_MATCHES[self._calibrated]
        found = prior + len(self._samples) - _wrong(self._samples)
        expected = prior + sum(sample.probability for sample in self._samples)
        ratios = np.r_[found, gammaincinv(found, TAILS)] / expected
        return np.asarray(
            counts.missed_unlikely * ratios + counts.missed_likely * ratios.clip(max=1)
        )


def _wrong(audits: Sequence[Audit]) -> int:
    return sum(not audit.right for audit in audits)


def _share(part: Floats, whole: Floats) -> float:
    return float(part / whole) if whole else 0
