"""A backbone fine-tuned as one branch of a siamese network, and kept as a Keras file."""

import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from engines.encoders.devices import current_device
from engines.encoders.nets.backbones import Backbone
from engines.encoders.nets.running import Runner
from engines.encoders.nets.stages import Stages
from engines.encoders.nets.training import train

TRAINING_BATCH = 32
TUNING_RATE = 1e-4

Pixels = NDArray[np.uint8]
Vectors = NDArray[np.float32]
Head = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class PhotoPairs:
    """Rows of the pictures' early features, with 1 where two show the same thing."""

    left: NDArray[np.int64]
    right: NDArray[np.int64]
    labels: NDArray[np.float32]
    validation: NDArray[np.bool_]


def early_features(backbone: Backbone, pictures: Iterable[Pixels]) -> NDArray[np.float16]:
    """What the frozen layers make of each picture."""
    return np.stack([each.astype(np.float16) for each in _runner(backbone.early).stream(pictures)])


class PhotoEncoder:
    """Pixels in, a vector of length 1 out."""

    def __init__(self, network: keras.Model) -> None:
        self.network, self.stages = network, Stages(network)

    def encode(self, pictures: Iterable[Pixels]) -> Iterable[Vectors]:
        return self.stages.whole(pictures)

    @classmethod
    def untuned(cls, backbone: Backbone, pictures: Iterable[Pixels]) -> "PhotoEncoder":
        """As fine-tuning on these pictures would begin."""
        return cls._joined(backbone, _branch(backbone, early_features(backbone, pictures)))

    @classmethod
    def _joined(cls, backbone: Backbone, branch: keras.Model) -> "PhotoEncoder":
        return cls(keras.Model(backbone.early.input, branch(backbone.early.output)))

    @classmethod
    def fine_tune(
        cls,
        backbone: Backbone,
        early: NDArray[np.float16],
        pairs: PhotoPairs,
        *,
        head: Head,
        epochs: int,
        in_full: bool = True,
        on_epoch: Callable[[], object],
    ) -> tuple["PhotoEncoder", Sequence[float]]:
        """Train the last layers and `head` together.

        `early` is what the frozen layers made of each picture.
        """
        branch = _branch(backbone, early)
        inputs = [keras.Input(early.shape[1:]) for _ in range(2)]
        siamese = keras.Model(inputs, head(*(branch(each) for each in inputs)))
        losses = train(
            siamese,
            lambda size: {
                "x": _Batches(early, pairs, ~pairs.validation, size),
                "validation_data": _Batches(early, pairs, pairs.validation, size),
                "shuffle": False,
            },
            batch=TRAINING_BATCH,
            rate=TUNING_RATE,
            epochs=epochs,
            in_full=in_full,
            on_epoch=on_epoch,
        )
        return cls._joined(backbone, branch), losses

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "encoder.keras")
            self.network.save(path)
            return path.read_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "PhotoEncoder":
        from keras.src.applications.inception_resnet_v2 import CustomScaleLayer

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "encoder.keras")
            path.write_bytes(content)
            with zipfile.ZipFile(path) as archive:
                if b"keras_hub" in archive.read("config.json"):
                    import keras_hub  # noqa: F401 (registers its layers, and takes seconds)
            return cls(
                keras.saving.load_model(path, {"CustomScaleLayer": CustomScaleLayer}, compile=False)
            )


def _runner(network: keras.Model) -> Runner:
    return Runner(network, batch=current_device().photo_batch)


def _branch(backbone: Backbone, early: NDArray[np.float16]) -> keras.Model:
    """The last layers, pooled, centred on the catalog's average photo, and scaled to length 1."""
    backbone.last.trainable = True
    for layer in backbone.last.layers:
        # Small batches would spoil the statistics that the pretrained layers rely on.
        layer.trainable = not isinstance(layer, layers.BatchNormalization)
    features = keras.Input(early.shape[1:])
    maps = backbone.last(features)
    pooled = ops.mean(maps, axis=tuple(range(1, len(maps.shape) - 1)))
    usual = np.array(list(_runner(keras.Model(features, pooled)).stream(early)))
    centred = layers.Normalization(
        mean=usual.mean(axis=0), variance=usual.var(axis=0) + usual.var() / 2 + 1e-6
    )
    return keras.Model(features, layers.UnitNormalization()(centred(pooled)))


class _Batches(keras.utils.PyDataset):
    def __init__(
        self, early: NDArray[np.float16], pairs: PhotoPairs, chosen: NDArray[np.bool_], size: int
    ) -> None:
        super().__init__()
        self._early, self._pairs, self._rng = early, pairs, np.random.default_rng(0)
        self._rows, self._size = self._rng.permutation(np.flatnonzero(chosen)), size

    def __len__(self) -> int:
        return -(-len(self._rows) // self._size)

    def __getitem__(self, batch: int) -> tuple[tuple[Vectors, Vectors], Vectors]:
        rows = self._rows[batch * self._size :][: self._size]
        left, right = (
            self._early[side[rows]].astype(np.float32)
            for side in (self._pairs.left, self._pairs.right)
        )
        return (left, right), self._pairs.labels[rows]

    def on_epoch_end(self) -> None:
        self._rows = self._rng.permutation(self._rows)
