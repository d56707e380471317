"""How good the products are as they stand, by the evidence that the catalog itself holds."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db.models import F, Q
from scipy.special import expit

from catalog.models import Category, Offer
from catalog.selectors import shown
from common.arrays import Flags, Ints, positions
from common.bulk import BATCH_SIZE
from common.bulk_numbers import read_numbers
from matcher.core.automation.backoff import Audit
from matcher.core.automation.findings import Finding
from matcher.core.clustering.standing import Marks
from matcher.core.graph import Graph, pair_keys, split_keys
from matcher.core.quality.estimates import Counts, Estimate, Estimator, count_pairs
from matcher.grouping.rules import Rules
from matcher.models import Judgement, Merge
from matcher.review.questions.audit_results import (
    AUDITS_THAT_COUNT,
    answered_audits,
    answered_samples,
    audit_results,
)
from matcher.store.offers import Offers, id_array, keys_of
from matcher.store.pair_table import NEGLIGIBLE, PairTable

# A barcode with more carriers than this counts only if they resemble one another.
FEW_CARRIERS = 3


class Quality(NamedTuple):
    """An estimate is None where there is no evidence yet."""

    precision: Estimate | None
    recall: Estimate | None
    offers: int
    merged_pairs: int
    duplicates: int | None  # products that should be merged away


@dataclass(frozen=True)
class Survey:
    """The listed offers, and their pairs that are merged or have any chance."""

    offers: Offers
    pairs: PairTable
    graph: Graph
    apart: Ints  # the keys of products that were judged to differ

    @classmethod
    def take(cls) -> "Survey":
        listed = shown().values_list("pk", flat=True)
        offers = Offers.load(id_array(listed.iterator(10 * BATCH_SIZE)))
        offers = replace(offers, products=np.unique(offers.products, return_inverse=True)[1])
        possible = Q(probability__gt=expit(NEGLIGIBLE)) | Q(evidence__gt=NEGLIGIBLE + 2)
        pairs = PairTable.matching(possible | Q(left__product=F("right__product")))
        pairs = pairs.select(offers.hold_both(pairs.keys))
        judged = keys_of(Judgement.objects.filter(same=False).values_list("left", "right"))
        apart = pair_keys(*(offers.products[side] for side in split_keys(offers.local(judged))))
        return cls(offers, pairs, offers.graph(pairs.keys), apart)


class QualityEstimates:
    def __init__(self, survey: Survey, rules: Rules) -> None:
        self._offers, self._rules = survey.offers, rules
        self._departments = rules.departments.of_each(survey.offers.categories)
        self._counts = _count(survey)
        self._audits = audit_results(rules.departments)
        self._estimator = Estimator(
            self._counts.over(np.ones(len(self._departments), bool)),
            self._audits,
            audit_results(rules.departments, answered_samples()),
            calibrated=not rules.automation.answers_missing,
        )

    def overall(self) -> Quality:
        return self._quality(np.ones(len(self._departments), bool), None)

    def within(self, categories: Collection[int]) -> Quality:
        latest = answered_audits().filter(pk__in=answered_audits()[:AUDITS_THAT_COUNT])
        own = audit_results(
            self._rules.departments, latest.filter(left__category__among=list(categories))
        )
        return self._quality(np.isin(self._offers.categories, list(categories)), own)

    def by_department(self, most: int) -> list[tuple[str, Quality]]:
        """The largest. The offers without a category have an empty name."""
        departments, sizes = np.unique(self._departments, return_counts=True)
        largest = departments[np.argsort(-sizes, kind="stable")[:most]].tolist()
        names = dict(Category.with_retired.filter(pk__in=largest).values_list("pk", "path"))
        return [
            (
                names.get(each, ""),
                self._quality(
                    self._departments == each, [a for a in self._audits if a.department == each]
                ),
            )
            for each in largest
        ]

    def _quality(self, offers: Flags, audits: list[Audit] | None) -> Quality:
        counts = self._counts.over(offers)
        precision = self._estimator.precision(counts, audits)
        recall = self._estimator.recall(counts, precision)
        duplicates = round(float(counts.duplicates)) if recall else None
        merged = round(float(counts.merged))
        return Quality(precision, recall, int(offers.sum()), merged, duplicates)


def _count(survey: Survey) -> Counts:
    offers, across = survey.offers, ~survey.graph.same_seller
    rows, graph = survey.pairs.rows[across], Graph(offers.sellers, survey.graph.keys[across])
    labels = offers.knowledge().without_imports().labels(graph.left, graph.right)
    return count_pairs(
        graph,
        np.where(np.isnan(labels), rows["probability"], labels).astype(float),
        expit(rows["evidence"].astype(float)),
        products=offers.products,
        by_score=_merged_by_score(offers),
        barcodes=_barcodes(offers, graph, rows["findings"]),
        apart=survey.apart,
    )


def _merged_by_score(offers: Offers) -> Ints:
    dtype = np.dtype([("offer", np.int64), ("label", np.int64)])
    rows = read_numbers(Merge.objects.values_list("offer", "label"), dtype)
    at = positions(offers.ids, rows["offer"])
    return Marks(at[at >= 0], rows["label"][at >= 0]).clusters(offers.products)


def _barcodes(offers: Offers, graph: Graph, findings: Ints) -> Ints:
    """A number for each offer's; 0 for none, and for one that only fills a required field."""
    rows = Offer.objects.exclude(gtin="").values_list("pk", "gtin").iterator(10 * BATCH_SIZE)
    ids, gtins = np.fromiter((int(v) for row in rows for v in row), np.int64).reshape(-1, 2).T
    at, barcodes = positions(offers.ids, ids), np.zeros(len(offers.ids), np.int64)
    barcodes[at[at >= 0]] = 1 + np.unique(gtins[at >= 0], return_inverse=True)[1]
    own, carriers = barcodes[graph.left], np.bincount(barcodes, minlength=1)
    shared = (own == barcodes[graph.right]) & Finding.RESEMBLES.among(findings)
    alike = np.bincount(own, shared, len(carriers))
    return np.where(((carriers <= FEW_CARRIERS) | (alike >= carriers / 2))[barcodes], barcodes, 0)
