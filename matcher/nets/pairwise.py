"""Trains and runs networks that take two offers, each as rows of tables of vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from common.arrays import Arrays, Flags, Floats, Ints
from engines.encoders.devices import current_device
from engines.encoders.nets.running import Runner
from engines.encoders.nets.training import PATIENCE, train

MOST_EPOCHS = 30
# Training ends after this many examples even if it is still improving, to keep it short on a CPU.
EXAMPLES_BUDGET = 250_000
TRAINING_BATCH, VALIDATION_BATCH = 128, 1024
# Steps are quicker several at once, but tracing those takes as long as a thousand of them gain.
STEPS_AT_ONCE, AT_ONCE_FROM_STEPS = 16, 1000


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
    in_full: bool,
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
    inputs, labels, weights = part(~held)
    budget = EXAMPLES_BUDGET * current_device().effort
    epochs = int(np.clip(budget // len(held), PATIENCE + 1, MOST_EPOCHS))
    is_long = epochs * len(labels) >= AT_ONCE_FROM_STEPS * TRAINING_BATCH
    return train(
        trainer,
        lambda size: {
            "x": inputs,
            "y": labels,
            "sample_weight": weights,
            "batch_size": size,
            "validation_data": part(held),
            "validation_batch_size": VALIDATION_BATCH * size // TRAINING_BATCH,
        },
        batch=TRAINING_BATCH,
        rate=rate,
        epochs=epochs,
        steps_at_once=STEPS_AT_ONCE if is_long else 1,
        in_full=in_full,
        on_epoch=on_epoch,
    )


def runner_for(network: keras.Model) -> Runner:
    return Runner(network, batch=current_device().pair_batch)


def predict(runner: Runner, lookups: Sequence[Lookup], left: Ints, right: Ints) -> Floats:
    """Log odds."""
    # A GPU gets each table once and then row numbers, which are a hundredth of their vectors.
    send, take = (ops.convert_to_tensor, ops.take) if runner.on_gpu else (np.asarray, np.take)

    @cache
    def tables() -> list[Any]:
        return [send(lookup.table) for lookup in lookups]

    def inputs_of(pairs: Ints) -> list[Any]:
        return [
            take(table, lookup.rows[side[pairs]], axis=0)
            for lookup, table in zip(lookups, tables(), strict=True)
            for side in (left, right)
        ]

    return np.concatenate([np.empty((0, 1), np.float32), *runner.run(len(left), inputs_of)])[:, 0]


def weights_of(network: keras.Model) -> Arrays:
    return {f"weights.{at}": array for at, array in enumerate(network.get_weights())}


def restore_weights(network: keras.Model, arrays: Arrays) -> None:
    network.set_weights([arrays[f"weights.{at}"] for at in range(len(network.weights))])
