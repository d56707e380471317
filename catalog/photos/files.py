"""The stored copies of a photo. Both are encoded here, so no seller's bytes are ever served."""

import hashlib
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import IO, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.utils.cache import patch_cache_control
from PIL import Image

from catalog.models import Photo
from catalog.photos.decoding import decode
from common.bulk import batches, rows_among

# The longest side, in pixels.
SIZES = {"large": 640, "small": 160}
# Each file waits for the disk, or for the bucket, and they can wait together.
WRITERS = 8


class Copies(NamedTuple):
    sha256: str
    width: int
    height: int
    jpegs: dict[str, bytes]


def file_name(sha256: str, size: str = "large") -> str:
    return f"photos/{sha256[:2]}/{sha256}-{size}.jpg"


def open_photo(sha256: str, *, at_least: int | None = None) -> Image.Image:
    """The large copy, in RGB. Asks the database nothing."""
    with default_storage.open(file_name(sha256)) as file:
        return read_jpeg(file, at_least=at_least)


def read_jpeg(file: IO[bytes], *, at_least: int | None = None) -> Image.Image:
    """With `at_least`, decoded at half or less of its size if both sides then stay that long."""
    image = Image.open(file, formats=["JPEG"])
    if at_least:
        image.draft(None, (at_least, at_least))
    image.load()
    return image


def make_copies(content: bytes) -> Copies:
    """Touches neither files nor the database, so any thread may call it."""
    picture = decode(content, side=SIZES["large"])
    jpegs = {size: _jpeg(picture, side) for size, side in SIZES.items()}
    return Copies(hashlib.sha256(content).hexdigest(), picture.width, picture.height, jpegs)


def save_copies(photos: Collection[Copies]) -> None:
    """The files come first, so that a Photo row always has them."""
    keep_photos([copies.sha256 for copies in photos])
    files = {file_name(p.sha256, size): jpeg for p in photos for size, jpeg in p.jpegs.items()}
    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(_write, files, files.values()))
    rows = {p.sha256: Photo(sha256=p.sha256, width=p.width, height=p.height) for p in photos}
    Photo.objects.bulk_create([rows[name] for name in sorted(rows)], ignore_conflicts=True)


def keep_photos(hashes: Collection[str]) -> None:
    """Take the clean-up's mark from photos that are about to be used again."""
    for batch in batches(hashes):
        marked = Photo.objects.filter(sha256__in=batch, unused_since__isnull=False)
        if marked.exists():  # hardly ever, and on SQLite even an idle update waits for writers
            marked.update(unused_since=None)


def photo_ids(hashes: Iterable[str]) -> dict[str, int]:
    return dict(rows_among(Photo.objects.values_list("sha256", "pk"), "sha256", hashes))


def _jpeg(picture: Image.Image, side: int) -> bytes:
    copy = picture.copy()
    copy.thumbnail((side, side), Image.Resampling.LANCZOS)
    encoded = BytesIO()
    copy.save(encoded, "JPEG", quality=92, subsampling="4:4:4")
    return encoded.getvalue()


def _write(name: str, content: bytes) -> None:
    if default_storage.exists(name):
        if default_storage.size(name) == len(content):
            return
        default_storage.delete(name)  # a killed process left half of it
    saved = default_storage.save(name, ContentFile(content))
    if saved != name:  # another process wrote the same photo meanwhile
        default_storage.delete(saved)


def photo_response(sha256: str, size: str, *, max_age: int) -> FileResponse:
    try:
        file = default_storage.open(file_name(sha256, size))
    except FileNotFoundError:
        raise Http404 from None
    response = FileResponse(file, content_type="image/jpeg")
    # The address names the content. Private: a proxy must not pass it to those not signed in.
    patch_cache_control(response, private=True, immutable=True, max_age=max_age)
    return response
