import hashlib

import pytest
from PIL import Image, ImageCms

from catalog import limits
from catalog.models import Photo
from catalog.photos.decoding import BrokenPhoto
from catalog.photos.files import open_photo
from tests.support.pictures import store_photo
from tests.support.web import encoded, picture

pytestmark = pytest.mark.django_db

RED, WHITE, SIZE = (200, 30, 30), (255, 255, 255), (60, 40)


def shown(content):
    return open_photo(store_photo(content).sha256)


def plain(mode, colour, format, **options):
    return encoded(Image.new(mode, SIZE, colour), format, **options)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
BLUE_FRAME = Image.new("RGB", SIZE, "blue")
CASES = {
    **{kind: (plain("RGB", RED, kind), RED) for kind in ("JPEG", "PNG", "WEBP", "AVIF", "GIF")},
    **{f"clear {kind}": (plain("RGBA", 0, kind), WHITE) for kind in ("PNG", "WEBP", "AVIF", "GIF")},
    "CMYK": (plain("CMYK", (55, 225, 225, 0), "JPEG"), RED),
    "CMYK with a wrong profile": (plain("CMYK", (55, 225, 225, 0), "JPEG", icc_profile=SRGB), RED),
    "damaged profile": (plain("RGB", RED, "JPEG", icc_profile=b"nonsense"), RED),
    "damaged EXIF": (plain("RGB", RED, "JPEG", exif=b"Exif\0\0nonsense"), RED),
    "16-bit grey": (plain("I;16", 0x4000, "PNG"), (64, 64, 64)),
    "clear 16-bit grey": (plain("I;16", 0x4000, "PNG", transparency=0x4000), WHITE),
    "one bit": (plain("1", 0, "PNG"), (0, 0, 0)),
    "palette": (plain("P", RED, "PNG"), RED),
    "clear palette": (plain("P", RED, "PNG", transparency=0), WHITE),
    "half clear": (plain("LA", (0, 128), "PNG"), (127, 127, 127)),
    "half clear with a profile": (
        plain("RGBA", (0, 0, 0, 128), "PNG", icc_profile=SRGB),
        (127,) * 3,
    ),
    "animation": (plain("RGB", RED, "GIF", save_all=True, append_images=[BLUE_FRAME]), RED),
}


@pytest.mark.parametrize("case", CASES)
def test_colours_come_out_as_a_browser_shows_them(case):
    content, colour = CASES[case]

    image = shown(content)

    assert (image.mode, image.size) == ("RGB", SIZE)
    assert image.getpixel((30, 20)) == pytest.approx(colour, abs=6)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_photo_is_turned_upright_and_made_small(format):
    lying = Image.new("RGB", (1400, 700), "white")
    lying.paste(RED, (0, 0, 700, 700))
    exif = Image.Exif()
    exif[0x0112] = 6

    image = shown(encoded(lying, format, exif=exif, speed=10))

    assert image.size == (320, 640)
    assert image.getpixel((160, 100)) == pytest.approx(RED, abs=8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a JPEG"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a JPEG"),
        (encoded(Image.effect_noise((200, 200), 50), "JPEG")[:2000], "cut short"),
        (encoded(Image.new("1", (9000, 9000)), "PNG"), "million pixels"),
        (bytes(limits.PHOTO_BYTES + 1), "larger than 20 MB"),
    ],
    ids=["empty", "svg", "cut", "pixels", "bytes"],
)
def test_broken_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(BrokenPhoto, match=cause):
        store_photo(content)

    assert not Photo.objects.exists()


def test_same_bytes_are_kept_once_and_open_without_a_query(settings, django_assert_num_queries):
    first, second = store_photo(picture()), store_photo(picture())

    assert (first, first.sha256) == (second, hashlib.sha256(picture()).hexdigest())
    assert len(list(settings.MEDIA_ROOT.rglob("*.jpg"))) == 2  # the photo and its thumbnail
    with django_assert_num_queries(0):
        assert open_photo(first.sha256).size == (first.width, first.height)
