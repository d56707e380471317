import numpy as np
import pytest

from engines.encoders.core.gains import measure_gain, pays


@pytest.mark.parametrize(("signal", "worth_it"), [(0, False), (2, True)])
def test_only_outputs_that_know_something_pay(signal, worth_it):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400).astype(float)
    outputs = signal * (labels[:, None] - 0.5) + rng.normal(size=(400, 20))

    gain = measure_gain(
        outputs, labels, without=np.zeros(400), weights=np.ones(400), groups=np.arange(400) // 4
    )

    assert gain["without"] == pytest.approx(np.log(2))
    assert pays(gain) == worth_it
