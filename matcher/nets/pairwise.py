"""Trains and runs networks that take two offers, each as rows of tables of vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from matcher.core.listing import Arrays, Flags, Floats, Ints

PATIENCE = 5
MOST_EPOCHS = 30
# Training ends after this many examples even if it is still improving, to keep a first run short.
EXAMPLES_BUDGET = 250_000
TRAINING_BATCH, SCORING_BATCH = 128, 1024
STEPS_AT_ONCE = 16


@dataclass(frozen=True)
class Lookup:
    """One input of a branch: offer n is `table[rows[n]]`."""

    rows: NDArray[np.int32]
    table: Floats


@dataclass(frozen=True)
class Examples:
    left: Ints
    right: Ints
    labels: Floats
    weights: Floats
    validation: Flags


def fit(
    network: keras.Model,
    lookups: Sequence[Lookup],
    examples: Examples,
    *,
    rate: float,
    on_epoch: Callable[[], object],
) -> list[float]:
    """Keeps the best epoch's weights, and returns each epoch's validation loss."""
    held = examples.validation
    if held.all() or not held.any():
        held = np.arange(len(held)) % 5 == 0

    def part(chosen: Flags) -> tuple[list[Any], Floats, Floats]:
        sides = examples.left[chosen], examples.right[chosen]
        inputs = [lookup.rows[side] for lookup in lookups for side in sides]
        return inputs, examples.labels[chosen], examples.weights[chosen]

    # Row numbers are far less to copy than their vectors, so the tables go in front of the network.
    numbers, vectors = [], []
    for lookup in lookups:
        table = keras.layers.Embedding(*lookup.table.shape, weights=[lookup.table], trainable=False)
        numbers += [keras.Input(lookup.rows.shape[1:], dtype="int32") for _ in range(2)]
        vectors += [table(side) for side in numbers[-2:]]
    trainer = keras.Model(numbers, network(vectors))
    trainer.compile(
        keras.optimizers.Adam(rate),
        keras.losses.BinaryCrossentropy(from_logits=True),
        steps_per_execution=STEPS_AT_ONCE,
    )
    inputs, labels, weights = part(~held)
    history = trainer.fit(
        inputs,
        labels,
        sample_weight=weights,
        batch_size=TRAINING_BATCH,
        validation_data=part(held),
        validation_batch_size=SCORING_BATCH,
        epochs=int(np.clip(EXAMPLES_BUDGET // len(held), PATIENCE + 1, MOST_EPOCHS)),
        callbacks=[
            keras.callbacks.EarlyStopping(patience=PATIENCE, restore_best_weights=True),
            keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: on_epoch()),
        ],
        verbose=0,
    )
    return list(history.history["val_loss"])


def predict(network: keras.Model, lookups: Sequence[Lookup], left: Ints, right: Ints) -> Floats:
    """Log odds."""
    result = np.zeros(len(left), np.float32)
    for start in range(0, len(left), SCORING_BATCH):
        # Every batch has one shape, so that the network is compiled once.
        pairs = np.arange(start, start + SCORING_BATCH).clip(max=len(left) - 1)
        batch = [
            lookup.table[lookup.rows[side[pairs]]] for lookup in lookups for side in (left, right)
        ]
        result[pairs] = network.predict_on_batch(batch)[:, 0]
    return result


def weights_of(network: keras.Model) -> Arrays:
    return {f"weights.{at}": array for at, array in enumerate(network.get_weights())}


def restore_weights(network: keras.Model, arrays: Arrays) -> None:
    network.set_weights([arrays[f"weights.{at}"] for at in range(len(network.weights))])
