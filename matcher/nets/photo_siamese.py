"""The photo siamese: whether two photos show one product."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from PIL import Image

from common.arrays import Ints
from common.progress import Progress
from engines.encoders.core.pictures import altered, pixels
from engines.encoders.core.prefetching import prefetched
from engines.encoders.devices import current_device
from engines.encoders.nets.backbones import Backbone
from engines.encoders.nets.photo_encoder import PhotoEncoder, PhotoPairs, Pixels, early_features
from engines.encoders.nets.training import PATIENCE

VALIDATION_SHARE = 0.2
# The head starts at even odds for a cosine of 0.3, and sure at 0.7.
STARTING_SLOPE, STARTING_BIAS = 12.0, -3.6
MOST_EPOCHS = 20
PASSES_BUDGET = 4000


@dataclass(frozen=True)
class PhotoSiamese:
    """The head is one neuron on the branches' cosine, so stored vectors are enough to score."""

    encoder: PhotoEncoder
    slope: float
    bias: float
    validation_losses: Sequence[float]


def train_photo_siamese(
    backbone: Backbone,
    open_photo: Callable[[int], Image.Image],
    *,
    unlike: Ints,
    in_full: bool = True,
    progress: Progress,
) -> PhotoSiamese:
    """Photo n and an altered copy of it are a match; photo n and a copy of photo
    `unlike[n]` are not.
    """
    keras.utils.set_random_seed(0)
    count, rng = len(unlike), random.Random(0)

    def pictures() -> Iterator[Pixels]:
        for photo in prefetched(open_photo, range(count)):
            yield from (pixels(photo), pixels(altered(photo, rng)))
            progress.advance()

    progress.stage("Preparing photos for training", count)
    early = early_features(backbone, pictures())
    numbers = np.arange(count)
    held_back = numbers % round(1 / VALIDATION_SHARE) == 0
    pairs = PhotoPairs(
        left=np.tile(2 * numbers, 2),
        right=2 * np.r_[numbers, unlike] + 1,
        labels=np.repeat([1, 0], count).astype(np.float32),
        validation=np.tile(held_back, 2),
    )
    neuron = keras.layers.Dense(
        1,
        kernel_initializer=keras.initializers.Constant(STARTING_SLOPE),
        bias_initializer=keras.initializers.Constant(STARTING_BIAS),
    )

    def head(left: Any, right: Any) -> Any:
        return neuron(keras.layers.Dot(axes=1)([left, right]))

    passes = PASSES_BUDGET * current_device().effort
    epochs = int(np.clip(passes // len(pairs.labels), PATIENCE + 1, MOST_EPOCHS))
    progress.stage("Training the photo network", epochs)
    encoder, losses = PhotoEncoder.fine_tune(
        backbone, early, pairs, head=head, epochs=epochs, in_full=in_full, on_epoch=progress.advance
    )
    slope, bias = (float(weights.item()) for weights in neuron.get_weights())
    return PhotoSiamese(encoder, slope, bias, losses)
