"""Where a pretrained model's weights are, found out without loading TensorFlow."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from common.errors import Refused
from common.messages import Message

INCEPTION = "InceptionResNetV2"
WEIGHT_FILES = ("*.safetensors", "*.weights.h5")


class NoWeights(Refused):
    """The model cannot be had here."""


def locate_backbone(name: str) -> str:
    """Its folder, or INCEPTION."""
    if name.lower() == INCEPTION.lower():
        return INCEPTION
    return locate_model(name, setting="SORTIMENT_PHOTO_BACKBONE")


def locate_model(name: str, *, setting: str) -> str:
    """The folder of a local model, or of huggingface.co's `NAME[@REVISION]` once downloaded."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    if folder.is_absolute() or name.startswith("."):
        raise NoWeights(Message("There is no folder %(name)s.", name=name))
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    repository, _, revision = name.removeprefix("hf://").partition("@")
    download = partial(
        snapshot_download,
        repository,
        revision=revision or None,
        allow_patterns=["*.json", *WEIGHT_FILES],
    )
    # Weights that are here already should not depend on the hub being up.
    with suppress(OSError, ValueError):
        cached = Path(download(local_files_only=True))
        if any(any(cached.glob(pattern)) for pattern in WEIGHT_FILES):
            return str(cached)
    try:
        return str(download())
    except Exception as error:  # its errors and its HTTP library's have no common base
        raise NoWeights(
            Message(
                "%(name)s could not be had from huggingface.co (%(cause)s); "
                "%(setting)s can name a local folder.",
                name=name,
                setting=setting,
                cause=type(error).__name__,
            )
        ) from error
