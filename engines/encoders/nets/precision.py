"""Mixed precision as a way to run a network. What is stored is float32, and runs anywhere."""

from collections.abc import Iterator
from contextlib import contextmanager

import keras
from keras import layers

# These give the cosines and log odds that thresholds are compared with.
_EXACT = (layers.Normalization, layers.UnitNormalization, layers.Dot)
_PASSING_ON = (keras.Model, layers.InputLayer, layers.Embedding, layers.Concatenate)


@contextmanager
def mixed_precision(network: keras.Model, *, wanted: bool) -> Iterator[None]:
    """Steps that are traced inside compute in float16, and go on doing so afterwards."""
    chosen = [layer for layer in network._flatten_layers() if wanted and _may_round(layer)]
    policies = [layer.dtype_policy for layer in chosen]
    for layer in chosen:
        layer.dtype_policy = "mixed_float16"
    try:
        yield
    finally:
        for layer, policy in zip(chosen, policies, strict=True):
            layer.dtype_policy = policy


def _may_round(layer: keras.Layer) -> bool:
    is_verdict = isinstance(layer, layers.Dense) and layer.units == 1
    return not (is_verdict or isinstance(layer, _EXACT + _PASSING_ON))
