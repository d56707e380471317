"""The one way in which every network is trained."""

from collections.abc import Callable
from typing import Any

import keras

from engines.encoders.devices import current_device
from engines.encoders.nets.memory import BatchSize
from engines.encoders.nets.precision import mixed_precision

# As published, training ends after five epochs that bring nothing. Otherwise it ends after two that
# bring next to nothing.
PATIENCE, SHORT_PATIENCE, NEXT_TO_NOTHING = 5, 2, 0.002
# Each halving from too high a scale skips a step, and a small catalog has few steps to spare.
STARTING_LOSS_SCALE = 2.0**10


def train(
    network: keras.Model,
    data_in_batches_of: Callable[[int], dict[str, Any]],
    *,
    batch: int,
    rate: float,
    epochs: int,
    steps_at_once: int = 1,
    in_full: bool = True,
    on_epoch: Callable[[], object],
) -> list[float]:
    """Fits log odds, keeps the best epoch's weights, and returns each epoch's validation loss.

    `data_in_batches_of` gives the arguments of Keras's `fit`. The batch is the same on any device,
    since it shapes what is learned. Out of memory, training starts over with half of it.
    """
    on_gpu = current_device().is_gpu
    start = [(weights, weights.numpy()) for weights in network.trainable_weights]

    def from_the_start(size: int) -> list[float]:
        for weights, values in start:
            weights.assign(values)
        optimizer = keras.optimizers.Adam(rate)
        network.compile(
            keras.optimizers.LossScaleOptimizer(optimizer, STARTING_LOSS_SCALE)
            if on_gpu
            else optimizer,
            keras.losses.BinaryCrossentropy(from_logits=True),
            steps_per_execution=steps_at_once,
            jit_compile=on_gpu,
        )
        history = network.fit(
            **data_in_batches_of(size),
            epochs=epochs,
            callbacks=[
                keras.callbacks.EarlyStopping(
                    patience=PATIENCE if in_full else SHORT_PATIENCE,
                    min_delta=0 if in_full else NEXT_TO_NOTHING,
                    restore_best_weights=True,
                ),
                keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: on_epoch()),
            ],
            verbose=0,
        )
        return list(history.history["val_loss"])

    with mixed_precision(network, wanted=on_gpu):
        return BatchSize(batch).attempt(from_the_start)
