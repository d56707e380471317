"""Each photo's vector under a version of an encoder: computed once, then read."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from common.arrays import Arrays
from common.bulk import batches
from common.progress import SILENT, Progress
from engines.encoders import tasks
from engines.encoders.devices import current_device
from engines.encoders.models import PhotoVector
from engines.encoders.photo_features import pass_photos
from engines.versions.cache import keep_open, opened
from engines.versions.files import read_file
from engines.versions.models import ModelVersion
from jobs.chunks import spread

if TYPE_CHECKING:
    from engines.encoders.nets.photo_encoder import PhotoEncoder

ENCODER_FILE = "encoder.keras"
STORED_AT_ONCE = 256


class PhotoVectors:
    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        self._stored = PhotoVector.objects.filter(version=version)

    def encode_missing(self, photo_ids: Sequence[int], progress: Progress = SILENT) -> None:
        known = {
            photo
            for batch in batches(photo_ids)
            for photo in self._stored.filter(photo__in=batch).values_list("photo", flat=True)
        }
        missing = set(photo_ids) - known
        if not missing:
            return
        progress.stage("Encoding photos", len(missing))
        chunks = (
            {"version": np.array(self.version.pk), "photos": np.array(batch)}
            for batch in batches(sorted(missing), current_device().photos_per_chunk)
        )
        for result in spread(tasks.encode_photos, chunks):
            progress.advance(int(result["encoded"]))

    def stream(self, photo_ids: Sequence[int]) -> Iterator[NDArray[np.float16]]:
        """Blocks of rows, in the order of the ids."""
        self.encode_missing(photo_ids)
        for batch in batches(photo_ids):
            found = dict(self._stored.filter(photo__in=batch).values_list("photo", "vector"))
            yield np.stack([np.frombuffer(found[photo], np.float16) for photo in batch])

    def load(self, photo_ids: Sequence[int]) -> NDArray[np.float16]:
        return np.concatenate(list(self.stream(photo_ids)))


def encode_chunk(given: Arrays) -> Arrays:
    version = ModelVersion.objects.get(pk=int(given["version"]))
    photos = given["photos"].tolist()
    vectors = pass_photos(opened(_open_encoder, version).stages, photos)
    rows = (
        PhotoVector(version=version, photo_id=photo, vector=vector.astype(np.float16).tobytes())
        for photo, vector in zip(photos, vectors, strict=True)
    )
    for batch in batches(rows, STORED_AT_ONCE):
        PhotoVector.objects.bulk_create(batch, ignore_conflicts=True)
    return {"encoded": np.array(len(photos))}


def keep_encoder_open(version: ModelVersion, encoder: "PhotoEncoder") -> None:
    """Spares the process that has trained it the seconds of loading it."""
    keep_open(_open_encoder, version, encoder)


def _open_encoder(version: ModelVersion) -> "PhotoEncoder":
    """Loads TensorFlow."""
    from engines.encoders.nets.photo_encoder import PhotoEncoder

    return PhotoEncoder.from_bytes(read_file(version, ENCODER_FILE))
