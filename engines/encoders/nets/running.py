"""The one way in which every network is run."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from engines.encoders.devices import current_device
from engines.encoders.nets.memory import BatchSize
from engines.encoders.nets.precision import mixed_precision

logger = logging.getLogger(__name__)

Rows = NDArray[np.int64]
Outputs = NDArray[np.float32]


class Runner:
    """Pads every batch to one shape, so that the step is compiled once and memory is bounded."""

    def __init__(self, network: keras.Model, *, batch: int) -> None:
        self.network, self.batch = network, BatchSize(batch)
        self.on_gpu = self._mixed = current_device().is_gpu
        self._traced_for = 0

    def run(self, count: int, inputs_of: Callable[[Rows], Any]) -> Iterator[Outputs]:
        """Blocks of outputs for the rows 0 to `count` - 1."""
        done = 0
        while done < count:
            outputs = self.batch.attempt(partial(self._step, inputs_of, done, count))
            yield outputs
            done += len(outputs)

    def stream(self, items: Iterable[NDArray[Any]]) -> Iterator[Outputs]:
        """An output for each item. They go to the device in their own type: pixels as bytes."""
        remaining = iter(items)
        while batch := list(islice(remaining, self.batch.rows)):
            for outputs in self.run(len(batch), lambda rows: np.stack([batch[at] for at in rows])):
                yield from outputs

    def _step(self, inputs_of: Callable[[Rows], Any], start: int, end: int, size: int) -> Outputs:
        inputs = inputs_of(np.arange(start, start + size).clip(max=end - 1))
        outputs = self._predict(inputs, size)
        if self._mixed and not np.isfinite(outputs).all():
            logger.warning("A network overflows in float16, and goes on in float32.")
            self._mixed, self._traced_for = False, 0
            outputs = self._predict(inputs, size)
        return outputs[: end - start]

    def _predict(self, inputs: Any, size: int) -> Outputs:
        is_new = size != self._traced_for
        if is_new:
            self.network.jit_compile = self.on_gpu
            self.network.make_predict_function(force=True)
        with mixed_precision(self.network, wanted=self._mixed and is_new):
            outputs = self.network.predict_on_batch(inputs)
        self._traced_for = size
        return np.asarray(outputs, np.float32)
