import numpy as np

from anomalies.core.detectors import CategoryDetectors
from anomalies.core.learning import fit_classifier
from anomalies.core.offer import PlainOffer
from anomalies.core.single_detectors import unit
from anomalies.core.weighing import PRIOR, Weighing
from engines.encoders.core.arithmetic import NUMPY

PATHS = {1: ("Home", "Kettles"), 2: ("Home", "Toasters"), 3: ("Wear", "Boots")}


def test_scores_from_the_device_equal_those_from_numpy(monkeypatch):
    from engines.encoders.nets.arithmetic import DeviceArithmetic

    monkeypatch.setattr("engines.encoders.nets.arithmetic.FEWEST_MULTIPLICATIONS", 0)
    kinds = np.arange(120) % 3 + 1
    offers = [
        PlainOffer(at + 1, f"{PATHS[kind][1]} model {at}", kind, price=40.0 + at)
        for at, kind in enumerate(kinds.tolist())
    ]
    kinds[0] = 3  # the first kettle shows boots
    photos = unit(np.eye(64)[kinds] + 0.08 * np.random.default_rng(0).standard_normal((120, 64)))
    classifier, *_ = fit_classifier(offers, photos, paths=PATHS, ruled=[], weighing=Weighing(PRIOR))
    everyone = np.ones(120, bool)
    detectors = CategoryDetectors.fit(
        text=photos, photos=None, references=~everyone, similarity=None
    )

    def scores(arithmetic):
        gaps = np.full(120, np.nan)
        found = classifier.examine(offers, photos, product_gaps=gaps, arithmetic=arithmetic)
        ensemble = detectors.score(
            text=photos, photos=None, members=everyone, similarity=None, arithmetic=arithmetic
        )
        return found.evidence | {"ensemble": ensemble}

    expected, found = scores(NUMPY), scores(DeviceArithmetic())

    assert found["photo_elsewhere"].argmax() == 0
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, atol=1e-4, err_msg=name)
