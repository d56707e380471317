"""A precision-recall curve, small enough to be kept with a version's metrics."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engines.versions.models import ModelVersion

MOST_POINTS = 80
DECIMALS = 4
# A metric from fewer says more about luck than about the model, and is not shown.
FEWEST_LABELS, FEWEST_OF_EACH_ANSWER = 20, 5


def curve_metrics(
    *, scores: ArrayLike, truth: ArrayLike, weights: ArrayLike | None = None
) -> dict[str, Any]:
    """From held-out scores. Nothing unless the labels have both answers.

    As scikit-learn computes them, whose import would take longer than fitting a model.
    """
    right, scores = np.asarray(truth) >= 0.5, np.asarray(scores, float)
    if right.all() or not right.any() or not np.isfinite(scores).all():
        return {}
    step_of = np.unique(-scores, return_inverse=True)[1]
    weights = np.ones(len(right)) if weights is None else np.asarray(weights, float)
    found, claimed = (np.bincount(step_of, each).cumsum() for each in (weights * right, weights))
    recall, precision = np.r_[0, found / found[-1]], np.r_[1, found / claimed.clip(min=1e-12)]
    kept = np.unique(np.linspace(0, len(recall) - 1, MOST_POINTS).round().astype(int))
    return {
        "curve": np.column_stack([recall, precision])[kept].round(DECIMALS).tolist(),
        "average_precision": float(np.diff(recall) @ precision[1:]),
        "rarer_answers": int(min(right.sum(), (~right).sum())),
    }


def labels_of(version: ModelVersion) -> int:
    """How many its metrics were measured on."""
    given = version.metrics.get("pairs", version.statistics.get("answers", 0))
    return given if isinstance(given, int) else len(given)


def has_enough_labels(version: ModelVersion) -> bool:
    rarer = version.metrics.get("rarer_answers", FEWEST_OF_EACH_ANSWER)
    return labels_of(version) >= FEWEST_LABELS and rarer >= FEWEST_OF_EACH_ANSWER
