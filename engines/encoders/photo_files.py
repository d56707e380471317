"""From stored photos to a network's pixels, fast enough to keep a GPU busy."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engines.encoders.core.pictures import SIDE, pixels
from engines.encoders.core.prefetching import prefetched
from engines.encoders.devices import current_device

BATCHES_AHEAD = 2


class Opener(Protocol):
    def __call__(self, name: str, /, *, at_least: int | None) -> Image.Image: ...


def read_pixels(open_photo: Opener, names: Iterable[str]) -> Iterator[NDArray[np.uint8]]:
    device = current_device()
    # Decoding at reduced size changes the pixels a little, and a CPU's time goes to the network.
    side = SIDE if device.is_gpu else None
    return prefetched(
        lambda name: pixels(open_photo(name, at_least=side)),
        names,
        ahead=BATCHES_AHEAD * device.photo_batch,
    )
