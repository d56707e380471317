"""Logistic regression that starts from existing scores, and moves only as the labels demand."""

import numpy as np
from scipy.special import expit

from common.arrays import Floats

MOST_STEPS = 30
SETTLED = 1e-3


def log_losses(logits: Floats, labels: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, logits) - labels * logits)


def fit_correction(
    inputs: Floats, labels: Floats, *, start: Floats, penalty: Floats | float, weights: Floats
) -> Floats:
    """The coefficients c that minimise the log loss of `start + inputs @ c`, plus penalty * c² / 2.

    scikit-learn's logistic regression takes no offset, so this is Newton's method with
    step halving.
    """
    inputs = inputs.astype(float)
    penalties = np.broadcast_to(penalty, inputs.shape[1])
    coefficients = np.zeros(inputs.shape[1])

    def cost(candidate: Floats) -> float:
        return float(
            weights @ log_losses(start + inputs @ candidate, labels) + penalties @ candidate**2 / 2
        )

    current = cost(coefficients)
    for _ in range(MOST_STEPS):
        predicted = expit(start + inputs @ coefficients)
        gradient = inputs.T @ (weights * (predicted - labels)) + penalties * coefficients
        scaled = inputs * np.sqrt(weights * predicted * (1 - predicted))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalties), gradient)
        while (lower := cost(coefficients - step)) > current and np.abs(step).max() > SETTLED:
            step /= 2
        coefficients, current = coefficients - step, lower
        if np.abs(step).max() <= SETTLED:
            break
    return coefficients
