"""A precision-recall curve, small enough to be kept with a version's metrics."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

MOST_POINTS = 80
DECIMALS = 4


def curve_metrics(
    *, scores: ArrayLike, truth: ArrayLike, weights: ArrayLike | None = None
) -> dict[str, Any]:
    """From held-out scores. Nothing unless the labels have both answers."""
    from sklearn.metrics import average_precision_score, precision_recall_curve

    right = np.asarray(truth) >= 0.5
    if right.all() or not right.any() or not np.isfinite(scores).all():
        return {}
    precision, recall, _ = precision_recall_curve(right, scores, sample_weight=weights)
    points = np.column_stack([recall, precision])[::-1]
    kept = np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))
    return {
        "curve": points[kept].round(DECIMALS).tolist(),
        "average_precision": float(average_precision_score(right, scores, sample_weight=weights)),
    }
