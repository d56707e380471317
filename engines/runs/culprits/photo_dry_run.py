"""What any engine does with offers' photos."""

from catalog.models import Offer
from common.progress import SILENT
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors
from engines.encoders.prints import take_keypoints, take_prints
from engines.versions.models import ModelVersion


def dry_run(offer_ids: list[int]) -> None:
    offers = Offer.objects.filter(pk__among=offer_ids)
    take_prints(SILENT, offers)
    photos = list(offers.filter(photo__print__placeholder=False).values_list("photo", flat=True))
    take_keypoints(photos)
    for version in ModelVersion.objects.filter(status=ModelVersion.Status.ACTIVE):
        if ENCODER_FILE in version.checksums:
            PhotoVectors(version).encode_missing(photos)
