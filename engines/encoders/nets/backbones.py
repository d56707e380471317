"""Pretrained image networks behind one interface: pixels in, a map of features out."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from common.messages import Message
from engines.encoders.core.pictures import SIDE
from engines.encoders.weights import INCEPTION, NoWeights

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# The last layers, which are fine-tuned, hold at least this share of the weights.
TUNED_SHARE = 0.2
# What the stem makes of each photo is stored, so it ends where that is least. The frozen layers
# after it hold at most this share of the weights.
AFTER_STEM_SHARE = 0.1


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
        raise NoWeights(
            Message("%(name)s could not be loaded: %(cause)s", name=location, cause=reason)
        ) from error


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
    end = _end_of_stem(network, layer)
    frozen = keras.Model(network.inputs[0], end.output)(scaled(pixels))
    if end is not layer:
        frozen = keras.Model(end.output, layer.output)(frozen)
    early = keras.Model(pixels, frozen, trainable=False)
    return Backbone(early, keras.Model(layer.output, network.outputs[0]))


def _end_of_stem(network: keras.Model, last_frozen: keras.Layer) -> keras.Layer:
    layers, room = network.layers, AFTER_STEM_SHARE * network.count_params()
    end = last_frozen
    for layer in layers[layers.index(last_frozen) :: -1]:
        if layer.output.shape[-1] < end.output.shape[-1] and _separates(network, layer):
            end = layer
        room -= layer.count_params()
        # Before a stride, fewer channels are more numbers.
        if room < 0 or np.max(getattr(layer, "strides", 1)) > 1:
            break
    return end


def _separates(network: keras.Model, layer: keras.Layer) -> bool:
    layers = network.operations
    earlier = {id(each) for each in layers[: layers.index(layer)]}
    return not any(
        id(tensor._keras_history.operation) in earlier
        for later in layers[layers.index(layer) + 1 :]
        for tensor in keras.tree.flatten(later.input)
    )
