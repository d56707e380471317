"""Photos as a network takes them, and as the same photo might be taken again."""

import random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance

SIDE = 224
BLANK_BELOW = 3


def pixels(photo: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(photo.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def altered(photo: Image.Image, rng: random.Random) -> Image.Image:
    """A copy with other brightness, contrast and rotation, framed a little differently."""
    copy = ImageEnhance.Brightness(photo).enhance(rng.uniform(0.6, 1.4))
    copy = ImageEnhance.Contrast(copy).enhance(rng.uniform(0.6, 1.4))
    copy = copy.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR, fillcolor="white")
    left, top, right, bottom = (rng.uniform(0, 0.25) for _ in range(4))
    width, height = copy.size
    return copy.resize(
        (SIDE, SIDE), box=(left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    )


def look(photo: Image.Image) -> str:
    """Equal for copies of one picture in other sizes and formats; empty for a blank one."""
    grey = np.asarray(photo.convert("L").resize((17, 16), Image.Resampling.BOX), int)
    if grey.std() < BLANK_BELOW:
        return ""
    return np.packbits(np.diff(grey, axis=1) > 4).tobytes().hex()
