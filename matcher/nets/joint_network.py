"""One network over both offers' titles and photos, which can learn when to believe which."""

from collections.abc import Callable, Sequence

import keras
import numpy as np
from keras import layers, ops

from common.arrays import Arrays, Floats, Ints
from matcher.core.training_pairs.title_pairs import Title
from matcher.nets import pairwise
from matcher.nets.text_siamese import WIDTH, TextSiamese, build_network


class JointNetwork:
    """Its text side starts as a copy of the text siamese, and goes on learning."""

    def __init__(self, text: TextSiamese, photo_dimensions: int) -> None:
        self._text = text
        reader = build_network()
        reader.set_weights(text.network.get_weights())
        wording, verdict = reader.layers[-1].input, reader.output

        photos = [keras.Input((photo_dimensions,)) for _ in range(2)]
        describe = layers.Dense(WIDTH // 2, "tanh", kernel_regularizer=keras.regularizers.L2(1e-3))
        one, other = (describe(photo) for photo in photos)
        cosine = layers.Dot(axes=1)(photos)
        both = ops.concatenate(
            [wording, wording * cosine, 4 * cosine, one + other, ops.abs(one - other)], axis=-1
        )
        change = layers.Dense(1, kernel_initializer="zeros")(layers.Dense(WIDTH, "relu")(both))
        self.network = keras.Model([*reader.inputs, *photos], verdict + change)
        self.runner = pairwise.runner_for(self.network)
        self.validation_losses: list[float] = []

    def _lookups(self, titles: Sequence[Title], photos: pairwise.Lookup) -> list[pairwise.Lookup]:
        return [
            self._text.look_up(titles),
            pairwise.Lookup(photos.rows, photos.table.astype(np.float32)),
        ]

    @classmethod
    def train(
        cls,
        text: TextSiamese,
        titles: Sequence[Title],
        photos: pairwise.Lookup,
        examples: pairwise.Examples,
        *,
        in_full: bool = True,
        on_epoch: Callable[[], object],
    ) -> "JointNetwork":
        keras.utils.set_random_seed(0)
        joint = cls(text, photos.table.shape[1])
        joint.validation_losses = pairwise.fit(
            joint.network,
            joint._lookups(titles, photos),
            examples,
            rate=2e-3,
            in_full=in_full,
            on_epoch=on_epoch,
        )
        return joint

    def logits(
        self, titles: Sequence[Title], photos: pairwise.Lookup, left: Ints, right: Ints
    ) -> Floats:
        return pairwise.predict(self.runner, self._lookups(titles, photos), left, right)

    def to_arrays(self) -> Arrays:
        return {
            "photo_dimensions": np.array(self.network.inputs[-1].shape[-1]),
            **pairwise.weights_of(self.network),
        }

    @classmethod
    def from_arrays(cls, text: TextSiamese, arrays: Arrays) -> "JointNetwork":
        joint = cls(text, int(arrays["photo_dimensions"]))
        pairwise.restore_weights(joint.network, arrays)
        return joint
