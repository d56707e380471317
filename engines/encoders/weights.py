"""Where a backbone's pretrained weights are, found out without loading TensorFlow."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from common.errors import Refused
from common.messages import Message

INCEPTION = "InceptionResNetV2"
WEIGHT_FILES = ("*.safetensors", "*.weights.h5")


class NoWeights(Refused):
    """The backbone cannot be had here."""


def locate_backbone(name: str) -> str:
    """The folder of a local or huggingface.co model, downloaded if need be; or INCEPTION."""
    if name.lower() == INCEPTION.lower():
        return INCEPTION
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    if folder.is_absolute() or name.startswith("."):
        raise NoWeights(Message("There is no folder %(name)s.", name=name))
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    download = partial(
        snapshot_download, name.removeprefix("hf://"), allow_patterns=["*.json", *WEIGHT_FILES]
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
                "SORTIMENT_PHOTO_BACKBONE can name a local folder.",
                name=name,
                cause=type(error).__name__,
            )
        ) from error
