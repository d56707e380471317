"""From a seller's file to the picture that a browser would show. No database here."""

import threading
import warnings
from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from catalog import limits
from common.errors import Refused
from common.messages import Message

# Pillow reads many more, some by running other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP")
TOO_MANY_BYTES = Message(
    "The file is larger than %(most)s MB.",
    "file_too_large",
    most=limits.PHOTO_BYTES // limits.MEGABYTE,
)
_TOO_MANY_PIXELS = Message(
    "The picture has more than %(most)s million pixels.",
    "photo_too_large",
    most=limits.PHOTO_PIXELS // 10**6,
)
# However many threads fetch, few hold a picture at its full size.
_DECODERS = threading.BoundedSemaphore(2)

# Our own limit is lower than the one that Pillow warns of.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BrokenPhoto(Refused):
    """The message is the note that the offer gets."""


def decode(content: bytes, *, side: int) -> Image.Image:
    """The first frame in sRGB, upright, on white, and no longer or wider than `side`."""
    if len(content) > limits.PHOTO_BYTES:
        raise BrokenPhoto(TOO_MANY_BYTES)
    try:
        with _DECODERS, Image.open(BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > limits.PHOTO_PIXELS:
                raise Image.DecompressionBombError
            return _as_shown(image, side)
    except Image.DecompressionBombError:
        raise BrokenPhoto(_TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        raise BrokenPhoto(
            Message("The file is not a JPEG, PNG, WebP, AVIF, GIF or BMP picture.", "not_a_photo")
        ) from None
    except Exception as error:  # each decoder has exceptions of its own for damaged data
        raise BrokenPhoto(
            Message("The picture is damaged or cut short.", "photo_damaged")
        ) from error


def _as_shown(original: Image.Image, side: int) -> Image.Image:
    original.draft(None, (side, side))
    original.load()
    image = _eight_bit(original)
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("RGB", "CMYK", "L"):
        image = image.convert("RGB")
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    picture = Image.new("RGB", image.size, "white")
    opacity = image.getchannel("A") if image.mode == "RGBA" else None
    picture.paste(_in_srgb(image, original.info.get("icc_profile")), mask=opacity)
    return _upright(picture, original)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would cut 16-bit greys off at 255, which leaves a white picture."""
    if not image.mode.startswith("I"):
        return image
    import numpy as np  # slow to import, and every command loads this module

    levels = np.asarray(image)
    greys = (levels >> 8).astype(np.uint8)
    if "transparency" in image.info:
        greys[levels == image.info["transparency"]] = 255
    return Image.fromarray(greys)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # Like a browser, pass over a profile that is damaged or meant for other channels.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB")
            return converted or image
    return image.convert("RGB")


def _upright(picture: Image.Image, original: Image.Image) -> Image.Image:
    # Damaged metadata is no reason to lose the picture.
    with suppress(Exception):
        orientation = ExifTags.Base.Orientation
        picture.getexif()[orientation] = original.getexif().get(orientation, 1)
        return ImageOps.exif_transpose(picture)
    return picture
