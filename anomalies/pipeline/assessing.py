"""Scores a batch of offers against the stored models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anomalies.core.goods import Floats, Goods
from anomalies.core.title_vectors import title_vectors
from anomalies.core.weighing import REASONS
from anomalies.models import Reason
from anomalies.pipeline.reading import photo_rows, product_gaps
from anomalies.stored_models import Models

FIELDS = (
    "suspicion",
    "reason",
    "ensemble",
    "typicality",
    "suggestions",
    "evidence",
    "price_factor",
    "price_against_product",
)
_UNJUDGED: tuple[Any, ...] = 0.0, Reason.UNFILED.value, 0.0, 0.0, [], {}, None, False


def assess(
    goods: Sequence[Goods], models: Models | None, settled: Mapping[int, set[str]]
) -> list[tuple[Any, ...]]:
    """The values of FIELDS for each offer."""
    if models is None:
        return [_UNJUDGED] * len(goods)
    photos, in_product = photo_rows(goods, models.encoders.photos), product_gaps(goods)
    findings = models.classifier.examine(goods, photos, product_gaps=in_product)
    filing, ensemble = findings.filing, _ensemble(goods, photos, models)
    evidence = findings.evidence | {"ensemble": ensemble}
    ruled_out = np.array([[name in settled.get(each.id, ()) for each in goods] for name in REASONS])
    suspicions, reasons = models.weighing.suspicion(evidence, settled=ruled_out)
    suggested = models.classifier.tree.categories[filing.suggestions].tolist()
    likelihoods = filing.likelihoods.astype(float).round(4).clip(0.0001, 0.9999).tolist()
    factors = np.exp(findings.price_gaps).tolist()
    return [
        (
            float(suspicions[at]) if each.category else 0.0,
            REASONS[reasons[at]] if each.category else Reason.UNFILED.value,
            float(ensemble[at]),
            float(filing.own[at]),
            [
                [pk, p]
                for pk, p in zip(suggested[at], likelihoods[at], strict=True)
                if pk != each.category
            ],
            {name: round(float(values[at]), 4) for name, values in evidence.items()},
            None if np.isnan(factors[at]) else factors[at],
            not np.isnan(in_product[at]),
        )
        for at, each in enumerate(goods)
    ]


def _ensemble(goods: Sequence[Goods], photos: Floats | None, models: Models) -> Floats:
    scores = np.zeros(len(goods))
    text = title_vectors(models.encoders.words, [each.title for each in goods])
    categories = np.array([each.category for each in goods])
    for category in models.detectors.keys() & set(categories.tolist()):
        rows, (detectors, fitted) = (
            np.flatnonzero(categories == category),
            models.detectors[category],
        )
        scores[rows] = detectors.score(
            text=text[rows],
            photos=None if photos is None else photos[rows],
            members=np.array([goods[row].id in fitted for row in rows.tolist()]),
            similarity=models.encoders.kind_head,
        )
    return scores
