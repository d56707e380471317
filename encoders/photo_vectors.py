"""Each photo's vector under a version of an encoder: computed once, then read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from catalog.bulk import batches
from catalog.photos import open_photo
from encoders.core.pictures import pixels
from encoders.models import PhotoVector
from encoders.prints import photo_hashes
from jobs.progress import SILENT, Progress
from modelstore.models import ModelVersion
from modelstore.selectors import read_file

if TYPE_CHECKING:
    from encoders.nets.photo_encoder import PhotoEncoder

ENCODER_FILE = "encoder.keras"
ENCODED_AT_ONCE = 64


class PhotoVectors:
    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        self._stored = PhotoVector.objects.filter(version=version)

    @cached_property
    def encoder(self) -> "PhotoEncoder":
        """Loads TensorFlow."""
        from encoders.nets.photo_encoder import PhotoEncoder

        return PhotoEncoder.from_bytes(read_file(self.version, ENCODER_FILE))

    def encode_missing(self, photo_ids: Sequence[int], progress: Progress = SILENT) -> None:
        known = {
            photo
            for batch in batches(photo_ids)
            for photo in self._stored.filter(photo__in=batch).values_list("photo", flat=True)
        }
        missing = photo_hashes(set(photo_ids) - known)
        if missing:
            progress.stage("Encoding photos", len(missing))
        for batch in batches(sorted(missing), ENCODED_AT_ONCE):
            vectors = self.encoder.encode(pixels(open_photo(missing[photo])) for photo in batch)
            rows = [
                PhotoVector(
                    version=self.version, photo_id=photo, vector=vector.astype(np.float16).tobytes()
                )
                for photo, vector in zip(batch, vectors, strict=True)
            ]
            PhotoVector.objects.bulk_create(rows, ignore_conflicts=True)
            progress.advance(len(batch))

    def stream(self, photo_ids: Sequence[int]) -> Iterator[NDArray[np.float16]]:
        """Blocks of rows, in the order of the ids."""
        self.encode_missing(photo_ids)
        for batch in batches(photo_ids):
            found = dict(self._stored.filter(photo__in=batch).values_list("photo", "vector"))
            yield np.stack([np.frombuffer(found[photo], np.float16) for photo in batch])

    def load(self, photo_ids: Sequence[int]) -> NDArray[np.float16]:
        return np.concatenate(list(self.stream(photo_ids)))
