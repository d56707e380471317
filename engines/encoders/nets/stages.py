"""A photo network in two stages, of which the first is the same in all that share its backbone."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from engines.encoders.devices import current_device
from engines.encoders.nets.running import Outputs, Runner

# The input, the scaling of pixels, and the backbone's stem.
STEM_LAYERS = 3

# The last one used, by its fingerprint. Tracing it takes as long as a hundred photos.
_stem: dict[str, Runner] = {}


class Stages:
    def __init__(self, network: keras.Model) -> None:
        self._network = network
        self._stem, self._rest = network.layers[1:STEM_LAYERS], network.layers[STEM_LAYERS:]

    @cached_property
    def fingerprint(self) -> str:
        """Of the stem's weights, and of how the pixels are scaled for it."""
        digest = hashlib.sha256()
        for layer in self._stem:
            if isinstance(layer, keras.layers.Rescaling):
                digest.update(np.r_[layer.scale, layer.offset].astype(np.float32).tobytes())
        for weights in sorted(w.tobytes() for layer in self._stem for w in layer.get_weights()):
            digest.update(weights)
        return digest.hexdigest()

    def whole(self, pictures: Iterable[NDArray[np.uint8]]) -> Iterator[Outputs]:
        return self._whole.stream(pictures)

    def begin(self, pictures: Iterable[NDArray[np.uint8]]) -> Iterator[NDArray[np.float16]]:
        if self.fingerprint not in _stem:
            _stem.clear()
            _stem[self.fingerprint] = _runner(_chain(self._network.input.shape, self._stem))
        return (each.astype(np.float16) for each in _stem[self.fingerprint].stream(pictures))

    def finish(self, features: Iterable[NDArray[np.float16]]) -> Iterator[Outputs]:
        """From what `begin` gave, in any shape."""
        shaped = (each.reshape(self._middle[1:]).astype(np.float32) for each in features)
        return self._second.stream(shaped) if self._rest else shaped

    @cached_property
    def _middle(self) -> Any:
        last = self._stem[-1]
        # Its own `output`, if it is a model, is for pictures of any size.
        return last._inbound_nodes[0].output_tensors[0].shape

    @cached_property
    def _whole(self) -> Runner:
        return _runner(self._network)

    @cached_property
    def _second(self) -> Runner:
        return _runner(_chain(self._middle, self._rest))


def _chain(shape: Any, layers: Sequence[keras.Layer]) -> keras.Model:
    given = passed = keras.Input(shape[1:])
    for layer in layers:
        passed = layer(passed)
    return keras.Model(given, passed)


def _runner(network: keras.Model) -> Runner:
    return Runner(network, batch=current_device().photo_batch)
