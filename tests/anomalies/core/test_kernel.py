import numpy as np

from anomalies.core import kernel
from anomalies.core.kernel import Fits, Solver
from anomalies.core.single_detectors import unit

CLASSES = np.arange(200) // 2
OWN = np.arange(200)


def solved():
    """Two examples in each of a hundred classes."""
    rng = np.random.default_rng(0)
    rows = unit(np.eye(400)[CLASSES] + 0.01 * rng.standard_normal((200, 400)))
    weights = rng.choice([0, 0.5, 1.5], 200).astype(np.float32)
    return rows @ rows.T, *Solver(rows @ rows.T).classify(CLASSES, weights, 100)


def test_fitting_predicts_each_example_as_scoring_will():
    likeness, fits, predicted = solved()

    np.testing.assert_allclose(predicted, fits.predict(likeness, OWN), atol=1e-3)


def test_many_classes_are_stored_in_a_byte_each_and_predict_the_same(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_EXACT_COEFFICIENTS", 2000)
    likeness, fits, predicted = solved()

    stored = fits.to_arrays()

    assert max(array.nbytes for array in stored.values()) == 200 * 100
    np.testing.assert_allclose(
        Fits.from_arrays(stored).predict(likeness, OWN), predicted, atol=0.005
    )
