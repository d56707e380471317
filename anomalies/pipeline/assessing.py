"""Scores a batch of offers against the stored models."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from anomalies.core.filing import SUGGESTIONS
from anomalies.core.offer import PlainOffer
from anomalies.core.weighing import REASONS
from anomalies.models import Assessment, Reason
from anomalies.pipeline.ensemble import ensemble_scores
from anomalies.pipeline.reading import photo_rows, product_gaps
from anomalies.pipeline.siblings import sellers_votes
from anomalies.pipeline.stored_models import Models
from catalog.categories.filing import Filing
from catalog.taxonomy.selectors import left_by_reverts
from common.arrays import Floats, positions
from engines.encoders.devices import arithmetic

PRICE_FIELDS: tuple[str, ...] = (
    "suspicion",
    "reason",
    "evidence",
    "price_factor",
    "price_against_product",
    "suggestions",
)
FIELDS = (*PRICE_FIELDS, "ensemble", "typicality", "expected_price_gap")
_UNJUDGED: tuple[Any, ...] = 0.0, Reason.UNFILED.value, {}, None, False, [], 0.0, 0.0, 0.0

Settled = Mapping[int, set[str]]


def assess(
    offers: Sequence[PlainOffer],
    models: Models | None,
    settled: Settled,
    outside_tree: Collection[int],
) -> list[tuple[Any, ...]]:
    """The values of FIELDS for each offer."""
    if models is None:
        return [_UNJUDGED] * len(offers)
    photos, in_product = photo_rows(offers, models.encoders.photos), product_gaps(offers)
    findings = models.classifier.examine(
        offers,
        photos,
        product_gaps=in_product,
        meanings=models.encoders.meaning_rows(offers),
        arithmetic=arithmetic(),
    )
    filing = findings.filing
    ensemble = ensemble_scores(offers, photos, models.encoders, models.detectors)
    # A flood is typical of its category, so being typical clears no offer.
    evidence = findings.evidence | {"ensemble": ensemble, "outlier": (-ensemble).clip(min=0)}
    suggested = models.classifier.tree.categories[filing.suggestions].tolist()
    likelihoods = filing.likelihoods.astype(float).round(4).clip(0.0001, 0.9999).tolist()
    # A model that is pinned, or was rolled back to, may know categories that are gone by now.
    successors = Filing.load(with_rules=False).successors
    current = Filing({**successors, **dict.fromkeys(left_by_reverts())}).current
    unrivalled = {
        each.id: {*settled.get(each.id, ()), Reason.CATEGORY.value}
        for each, known in zip(offers, suggested, strict=True)
        if known and known[0] != each.category and current(known[0]) in (each.category, None)
    }
    suggestions = [
        _others(map(current, known), shares, own=each.category)
        for each, known, shares in zip(offers, suggested, likelihoods, strict=True)
    ]
    _hear_sellers(offers, models, outside_tree, evidence, suggestions)
    verdicts = _verdicts(
        offers, models, {**settled, **unrivalled}, evidence, findings.price_gaps, in_product
    )
    return [
        (
            *verdicts[at],
            suggestions[at],
            float(ensemble[at]),
            float(filing.own[at]),
            float(findings.expected_price_gaps[at]),
        )
        for at in range(len(offers))
    ]


def assess_prices(
    offers: Sequence[PlainOffer], models: Models, settled: Settled, outside_tree: Collection[int]
) -> list[tuple[Any, ...]]:
    """The values of PRICE_FIELDS for offers of which only the price or the product changed."""
    assessed = Assessment.objects.filter(offer__in=[each.id for each in offers]).order_by("offer")
    rows = assessed.values_list("evidence", "expected_price_gap", "suggestions")
    stored, expected, suggestions = zip(*rows, strict=True)
    evidence = {name: np.array([each.get(name, 0) for each in stored]) for name in stored[0]}
    _hear_sellers(offers, models, outside_tree, evidence, suggestions)
    in_product = product_gaps(offers)
    evidence["price_off"], gaps = models.classifier.usual_prices.judge(
        offers, in_product=in_product, expected=np.array(expected)
    )
    verdicts = _verdicts(offers, models, settled, evidence, gaps, in_product)
    return [(*verdict, each) for verdict, each in zip(verdicts, suggestions, strict=True)]


def _hear_sellers(
    offers: Sequence[PlainOffer],
    models: Models,
    outside_tree: Collection[int],
    evidence: dict[str, Floats],
    suggestions: Sequence[list[list[float]]],
) -> None:
    """Add their votes to the evidence, and suggest first the category that they agree on."""
    rivals, against = map(np.array, zip(*sellers_votes(offers, outside_tree), strict=True))
    tree, filed = models.classifier.tree, np.array([each.category for each in offers])
    is_excused = tree.overlap(*(positions(tree.categories, each) for each in (filed, rivals)))
    evidence["sellers_disagree"] = against = np.where(is_excused, against.clip(max=0), against)
    for at in np.flatnonzero(against > 0).tolist():
        rival, known = int(rivals[at]), {each[0]: each[1] for each in suggestions[at]}
        likelihood = max(round(float(against[at]), 4), known.pop(rival, 0))
        if likelihood >= max(known.values(), default=0):
            suggestions[at][:] = [[rival, likelihood], *map(list, known.items())][:SUGGESTIONS]


def _others(
    categories: Iterable[int | None], likelihoods: Sequence[float], *, own: int
) -> list[list[float]]:
    best: dict[int, float] = {}
    for category, likelihood in zip(categories, likelihoods, strict=True):
        if category and category != own:
            best.setdefault(category, likelihood)
    return [[*pair] for pair in best.items()]


def _verdicts(
    offers: Sequence[PlainOffer],
    models: Models,
    settled: Settled,
    evidence: Mapping[str, Floats],
    price_gaps: Floats,
    in_product: Floats,
) -> list[tuple[Any, ...]]:
    ruled_out = np.array(
        [[name in settled.get(each.id, ()) for each in offers] for name in REASONS]
    )
    suspicions, reasons = models.weighing.suspicion(evidence, settled=ruled_out)
    factors = np.exp(price_gaps).tolist()
    return [
        (
            float(suspicions[at]) if each.category else 0.0,
            REASONS[reasons[at]] if each.category else Reason.UNFILED.value,
            {name: round(float(values[at]), 4) for name, values in evidence.items()},
            None if np.isnan(factors[at]) else factors[at],
            not np.isnan(in_product[at]),
        )
        for at, each in enumerate(offers)
    ]
