"""Boosted trees that correct existing log odds, in LightGBM's text format."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from common.arrays import Arrays, Floats

if TYPE_CHECKING:
    from lightgbm import Booster

_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 12,
    "extra_trees": True,
    "min_data_in_leaf": 20,
    "lambda_l2": 5,
    "max_bin": 63,
    "feature_fraction": 0.6,
    "deterministic": True,
    "force_col_wise": True,
    # Workers are the unit of parallel work, and OpenMP does not survive their forks.
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees:
    text: str = ""  # empty where there were too few labels to grow any

    @classmethod
    def fit(
        cls, inputs: Floats, labels: Floats, *, start: Floats, weights: Floats, rounds: int
    ) -> "Trees":
        import lightgbm  # takes a second, which most commands can save

        examples = lightgbm.Dataset(inputs, labels, weight=weights, init_score=start)
        return cls(lightgbm.train(_SETTINGS, examples, rounds).model_to_string())

    @cached_property
    def _booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self.text)

    def correction(self, inputs: Floats) -> Floats:
        if not self.text or not len(inputs):
            return np.zeros(len(inputs))
        return np.asarray(self._booster.predict(inputs, raw_score=True, num_threads=1))

    def to_arrays(self, name: str) -> Arrays:
        return {name: np.frombuffer(self.text.encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> "Trees":
        return cls(arrays[name].tobytes().decode())
