"""Passes stored photos through a network. Its frozen stem sees each once, whoever asks."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from catalog.photos.files import open_photo
from common.bulk import batches
from engines.encoders.devices import current_device
from engines.encoders.models import PhotoFeatures
from engines.encoders.photo_files import read_pixels
from engines.encoders.prints import photo_hashes

if TYPE_CHECKING:
    from engines.encoders.nets.stages import Stages

PHOTOS_AT_ONCE = 128


def pass_photos(network: "Stages", photo_ids: Sequence[int]) -> Iterator[NDArray[np.float32]]:
    """The network's output for each photo."""
    files = photo_hashes(photo_ids)
    if current_device().is_gpu:
        # It is done before the database would have answered.
        yield from network.whole(read_pixels(open_photo, (files[photo] for photo in photo_ids)))
        return
    for batch in batches(photo_ids, PHOTOS_AT_ONCE):
        stored = PhotoFeatures.objects.filter(photo__in=batch, stem=network.fingerprint)
        features = dict(stored.values_list("photo", "features"))
        if unseen := sorted(set(batch) - features.keys()):
            found = network.begin(read_pixels(open_photo, (files[photo] for photo in unseen)))
            features |= zip(unseen, (each.tobytes() for each in found), strict=True)
            PhotoFeatures.objects.bulk_create(
                (
                    PhotoFeatures(
                        photo_id=photo, stem=network.fingerprint, features=features[photo]
                    )
                    for photo in unseen
                ),
                update_conflicts=True,
                update_fields=["stem", "features"],
                unique_fields=["photo"],
            )
        yield from network.finish(np.frombuffer(features[photo], np.float16) for photo in batch)
