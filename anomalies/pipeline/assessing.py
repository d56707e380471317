"""Scores a batch of offers against the stored models."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from anomalies.core.detectors import title_vectors
from anomalies.core.offer import PlainOffer
from anomalies.core.weighing import REASONS
from anomalies.models import Assessment, Reason
from anomalies.pipeline.reading import photo_rows, product_gaps
from anomalies.pipeline.stored_models import Models
from catalog.categories.filing import Filing
from common.arrays import Floats
from engines.encoders.devices import arithmetic

PRICE_FIELDS: tuple[str, ...] = (
    "suspicion",
    "reason",
    "evidence",
    "price_factor",
    "price_against_product",
)
FIELDS = (*PRICE_FIELDS, "ensemble", "typicality", "suggestions", "expected_price_gap")
_UNJUDGED: tuple[Any, ...] = 0.0, Reason.UNFILED.value, {}, None, False, 0.0, 0.0, [], 0.0

Settled = Mapping[int, set[str]]


def assess(
    offers: Sequence[PlainOffer], models: Models | None, settled: Settled
) -> list[tuple[Any, ...]]:
    """The values of FIELDS for each offer."""
    if models is None:
        return [_UNJUDGED] * len(offers)
    photos, in_product = photo_rows(offers, models.encoders.photos), product_gaps(offers)
    findings = models.classifier.examine(
        offers, photos, product_gaps=in_product, arithmetic=arithmetic()
    )
    filing, ensemble = findings.filing, _ensemble(offers, photos, models)
    evidence = findings.evidence | {"ensemble": ensemble}
    suggested = models.classifier.tree.categories[filing.suggestions].tolist()
    likelihoods = filing.likelihoods.astype(float).round(4).clip(0.0001, 0.9999).tolist()
    # A model that is pinned, or was rolled back to, may know categories that are merged by now.
    current = Filing.load(with_rules=False).current
    merged = {
        each.id: {*settled.get(each.id, ()), Reason.CATEGORY.value}
        for each, known in zip(offers, suggested, strict=True)
        if known and known[0] != each.category == current(known[0])
    }
    verdicts = _verdicts(
        offers, models, {**settled, **merged}, evidence, findings.price_gaps, in_product
    )
    return [
        (
            *verdicts[at],
            float(ensemble[at]),
            float(filing.own[at]),
            _others(map(current, suggested[at]), likelihoods[at], own=each.category),
            float(findings.expected_price_gaps[at]),
        )
        for at, each in enumerate(offers)
    ]


def assess_prices(
    offers: Sequence[PlainOffer], models: Models, settled: Settled
) -> list[tuple[Any, ...]]:
    """The values of PRICE_FIELDS for offers that differ from their assessment only in price."""
    assessed = Assessment.objects.filter(offer__in=[each.id for each in offers]).order_by("offer")
    stored, expected = zip(*assessed.values_list("evidence", "expected_price_gap"), strict=True)
    evidence = {name: np.array([each[name] for each in stored]) for name in stored[0]}
    in_product = product_gaps(offers)
    evidence["price_off"], gaps = models.classifier.usual_prices.judge(
        offers, in_product=in_product, expected=np.array(expected)
    )
    return _verdicts(offers, models, settled, evidence, gaps, in_product)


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


def _ensemble(offers: Sequence[PlainOffer], photos: Floats | None, models: Models) -> Floats:
    scores = np.zeros(len(offers))
    text = title_vectors(models.encoders.words, [each.title for each in offers])
    categories = np.array([each.category for each in offers])
    for category in set(categories.tolist()):
        if not (stored := models.detectors(category)):
            continue
        rows, (detectors, fitted) = np.flatnonzero(categories == category), stored
        scores[rows] = detectors.score(
            text=text[rows],
            photos=None if photos is None else photos[rows],
            members=np.isin([offers[row].id for row in rows.tolist()], fitted),
            similarity=models.encoders.kind_head,
            arithmetic=arithmetic(),
        )
    return scores
