"""Pretrained image networks behind one interface: pixels in, a map of features out."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras

from engines.encoders.core.pictures import SIDE
from engines.encoders.weights import INCEPTION, NoWeights

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# The last layers, which are fine-tuned, hold at least this share of the weights.
TUNED_SHARE = 0.2


@dataclass(frozen=True)
class Backbone:
    early: keras.Model  # from pixels of 0 to 255; frozen
    last: keras.Model


def load_backbone(location: str) -> Backbone:
    try:
        if location == INCEPTION:
            return inception(weights="imagenet")
        return _from_folder(Path(location))
    except Exception as error:  # Keras reports a failed download as a bare Exception
        reason = str(error).strip().partition("\n")[0][:200]
        raise NoWeights(f"{location} could not be loaded: {reason}") from error


def inception(*, weights: str | None) -> Backbone:
    network = keras.applications.InceptionResNetV2(
        include_top=False, weights=weights, input_shape=(SIDE, SIDE, 3)
    )
    return _split(network, mean=(0.5,) * 3, spread=(0.5,) * 3)


def _from_folder(folder: Path) -> Backbone:
    import keras_hub

    config = json.loads((folder / "config.json").read_text("utf-8"))
    stated = config.get("pretrained_cfg", {})
    if (preprocessor := folder / "preprocessor_config.json").exists():
        given = json.loads(preprocessor.read_text("utf-8"))
        stated = {key.removeprefix("image_"): value for key, value in given.items()}
    # Transformers are built for one size of picture; the others take any.
    shape = {"image_shape": (SIDE, SIDE, 3)} if "patch_size" in config else {}
    network = keras_hub.models.Backbone.from_preset(str(folder), **shape)
    return _split(
        network, mean=stated.get("mean", IMAGENET_MEAN), spread=stated.get("std", IMAGENET_SPREAD)
    )


def _split(network: keras.Model, *, mean: Any, spread: Any) -> Backbone:
    """Cut the network at the latest layer that everything after it depends on alone."""
    total, after = network.count_params(), 0
    for layer in reversed(network.layers):
        if after >= TUNED_SHARE * total and _separates(network, layer):
            break
        after += layer.count_params()
    pixels = keras.Input((SIDE, SIDE, 3))
    scaled = keras.layers.Rescaling(
        [1 / (255 * s) for s in spread], [-m / s for m, s in zip(mean, spread, strict=True)]
    )
    before = keras.Model(network.inputs[0], layer.output)
    early = keras.Model(pixels, before(scaled(pixels)), trainable=False)
    return Backbone(early, keras.Model(layer.output, network.outputs[0]))


def _separates(network: keras.Model, layer: keras.Layer) -> bool:
    layers = network.operations
    earlier = {id(each) for each in layers[: layers.index(layer)]}
    return not any(
        id(tensor._keras_history.operation) in earlier
        for later in layers[layers.index(layer) + 1 :]
        for tensor in keras.tree.flatten(later.input)
    )
