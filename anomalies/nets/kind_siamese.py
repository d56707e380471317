"""The kind siamese: whether two photos show the same kind of thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from anomalies.core.kind_head import KindHead
from anomalies.core.kind_pairs import pair_kinds
from common.arrays import Ints
from common.progress import Progress
from engines.encoders.devices import current_device
from engines.encoders.nets.backbones import Backbone
from engines.encoders.nets.photo_encoder import PhotoEncoder, PhotoPairs

HIDDEN_UNITS = 32
# Vectors are centred, so unrelated photos have a cosine near 0. Even odds start just above it.
STARTING_SLOPE, STARTING_EVEN_COSINE = 10.0, 0.1
FEWEST_EPOCHS, MOST_EPOCHS = 3, 6
# Of pairs, on a CPU. More go on lowering the network's own loss, but find no more faults.
PASSES_BUDGET = 1000


@dataclass(frozen=True)
class KindSiamese:
    encoder: PhotoEncoder
    head: KindHead
    validation_losses: Sequence[float]


def train_kind_siamese(
    backbone: Backbone, early: NDArray[np.float16], *, kinds: Ints, progress: Progress
) -> KindSiamese:
    """Photo n shows a thing of `kinds[n]`, as `choose_kind_photos` chose them.

    `early` is what the backbone's frozen layers made of each.
    """
    keras.utils.set_random_seed(0)
    pairs = pair_kinds(np.asarray(kinds))
    if not pairs.validation.any():
        raise ValueError("There are too few photos of too few kinds to learn from.")
    hidden, output = layers.Dense(HIDDEN_UNITS, activation="relu"), layers.Dense(1)

    def head(left: Any, right: Any) -> Any:
        joined = layers.Concatenate()([left, right, layers.Dot(axes=1)([left, right])])
        log_odds = output(hidden(joined))
        _start_as_likeness(hidden, output)
        return log_odds

    effort = current_device().effort
    affordable = PASSES_BUDGET * effort // len(pairs.same)
    epochs = int(np.clip(affordable, FEWEST_EPOCHS, MOST_EPOCHS * effort))
    progress.stage("Learning kinds of things from photos", epochs)
    encoder, losses = PhotoEncoder.fine_tune(
        backbone,
        early,
        PhotoPairs(pairs.left, pairs.right, pairs.same.astype(np.float32), pairs.validation),
        head=head,
        epochs=epochs,
        in_full=False,
        on_epoch=progress.advance,
    )
    return KindSiamese(encoder, KindHead(*hidden.get_weights(), *output.get_weights()), losses)


def _start_as_likeness(hidden: layers.Dense, output: layers.Dense) -> None:
    """A few photos cannot teach dense layers to compare, so one unit starts as 1 + the cosine."""
    kernel, bias = hidden.get_weights()
    kernel[:, 0], kernel[-1, 0], bias[0] = 0, 1, 1
    hidden.set_weights([kernel, bias])
    kernel, bias = output.get_weights()
    kernel[0], bias[0] = STARTING_SLOPE, -STARTING_SLOPE * (1 + STARTING_EVEN_COSINE)
    output.set_weights([kernel, bias])
