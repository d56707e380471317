"""The photo side of a run: training its siamese, finding candidates by photo, comparing photos."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from django.conf import settings

from catalog.models import Offer
from catalog.photos.files import open_photo
from common.arrays import Floats, Ints, positions
from common.bulk import batches
from common.messages import Message
from common.progress import Progress
from engines.encoders.core.local_features import count_inliers
from engines.encoders.covers import PICTURED
from engines.encoders.devices import current_device
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors, keep_encoder_open
from engines.encoders.prints import load_keypoints, photo_hashes, take_keypoints
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of
from matcher import names
from matcher.core.candidates.photo_evidence import SKETCH_DIMENSIONS, nearest_photos, sketch
from matcher.core.graph import Knowledge, distinct_keys, no_pairs, pair_keys, split_keys
from matcher.core.offer import PlainOffer
from matcher.core.training_pairs.photo_pairs import choose_training_photos

if TYPE_CHECKING:
    from matcher.nets.pairwise import Lookup

PAIRS_AT_ONCE = 1000

_SKETCHED: WeakKeyDictionary[PhotoVectors, tuple[Ints, Floats, dict[int, str]]] = (
    WeakKeyDictionary()
)


def train_photo_network(
    location: str,
    offers: Sequence[PlainOffer],
    groups: Ints,
    known: Knowledge,
    *,
    photos: int,
    in_full: bool,
    progress: Progress,
) -> PhotoVectors | None:
    """On the backbone at `location`. None where no two photos are known to differ."""
    backbone = settings.PHOTO_BACKBONE
    chosen, unlike = choose_training_photos(
        offers,
        groups,
        known.groups,
        count_matches=_count_matches,
        most=current_device().training_photos,
    )
    if not len(chosen):
        progress.note(
            Message(
                "The photos do not show two different products yet. %(outcome)s",
                outcome=names.TEXT_ALONE,
            )
        )
        return None

    # Here, as the vectors are below, so that no run has to wait for them.
    pictured = list(Offer.objects.filter(PICTURED).values_list("photo", flat=True).distinct())
    take_keypoints(pictured, progress)
    from engines.encoders.nets.backbones import load_backbone
    from matcher.nets.photo_siamese import train_photo_siamese

    hashes = photo_hashes(chosen.tolist())
    files = [hashes[photo] for photo in chosen.tolist()]
    siamese = train_photo_siamese(
        load_backbone(location),
        lambda number: open_photo(files[number]),
        unlike=unlike,
        in_full=in_full,
        progress=progress,
    )
    losses = siamese.validation_losses
    version = save_version(
        kind=names.PHOTO_MODEL,
        file_format="photo-siamese/1",
        files={ENCODER_FILE: siamese.encoder.to_bytes()},
        fingerprint=fingerprint_of(backbone, photos, files, unlike.tolist(), in_full),
        statistics={
            "backbone": backbone,
            "photos": photos,
            "in_full": in_full,
            "slope": siamese.slope,
            "bias": siamese.bias,
        },
        metrics={"trained_on": len(files), "validation_loss": min(losses), "epochs": len(losses)},
    )
    keep_encoder_open(version, siamese.encoder)
    vectors = PhotoVectors(version)
    vectors.encode_missing(pictured, progress)
    return vectors


def _count_matches(one: int, other: int) -> int:
    keypoints = load_keypoints([one, other])
    return count_inliers(keypoints[one], keypoints[other])


def find_by_photo(vectors: PhotoVectors | None, offer_ids: Ints | None, progress: Progress) -> Ints:
    """Keys of the pairs with like photos, for these offers or else for all."""
    rows = (
        Offer.objects.filter(PICTURED).order_by("pk").values_list("pk", "photo") if vectors else []
    )
    offers, photos = np.array(rows, np.int64).reshape(-1, 2).T
    asked = (
        np.arange(len(offers)) if offer_ids is None else np.flatnonzero(np.isin(offers, offer_ids))
    )
    if vectors is None or not len(asked):
        return no_pairs()
    found = nearest_photos(_sketches(vectors, photos, progress), asked)
    return distinct_keys((offers[one], offers[other]) for one, other in found)


def _sketches(vectors: PhotoVectors, photos: Ints, progress: Progress) -> Floats:
    """A photo's vector never changes, so a warm process reads only those that are new to it."""
    kept = _SKETCHED.get(vectors)
    # In a restored database, the latest ids may have gone to other photos.
    if kept is None or photo_hashes(kept[2]) != kept[2]:
        kept = no_pairs(), np.empty((0, SKETCH_DIMENSIONS), "f4"), {}
    known, sketches, _ = kept
    if new := np.setdiff1d(photos, known).tolist():
        vectors.encode_missing(new, progress)
        order = np.argsort(known := np.r_[known, new])
        known, sketches = known[order], np.r_[sketches, sketch(vectors.stream(new))][order]
        _SKETCHED[vectors] = known, sketches, photo_hashes(known[-1:].tolist())
    return sketches[np.searchsorted(known, photos)]


def photo_lookup(
    vectors: PhotoVectors, offers: Sequence[PlainOffer], progress: Progress
) -> "Lookup":
    from matcher.nets.pairwise import Lookup

    shown = np.array([offer.photo for offer in offers])
    photos = np.unique(shown[shown > 0])
    vectors.encode_missing(photos.tolist(), progress)
    return Lookup(
        positions(photos, shown).clip(min=0).astype(np.int32), vectors.load(photos.tolist())
    )


def compare_photos(vectors: PhotoVectors, left: Ints, right: Ints) -> dict[str, Floats]:
    """For pairs of photo ids: the siamese's cosine and log odds, and the matching keypoints."""
    keys, key_of = np.unique(pair_keys(left, right), return_inverse=True)
    cosines, inliers = [], []
    for batch in batches(keys.tolist(), PAIRS_AT_ONCE):
        one, other = split_keys(np.array(batch))
        photos = np.union1d(one, other)
        table, keypoints = (
            vectors.load(photos.tolist()).astype(np.float32),
            load_keypoints(photos.tolist()),
        )
        cosines.append(
            np.einsum("ij,ij->i", table[positions(photos, one)], table[positions(photos, other)])
        )
        inliers += [
            count_inliers(keypoints[a], keypoints[b])
            for a, b in zip(one.tolist(), other.tolist(), strict=True)
        ]
    cosine, head = np.concatenate(cosines)[key_of], vectors.version.statistics
    return {
        "photo_cosine": cosine,
        "photo": head["slope"] * cosine + head["bias"],
        "inliers": np.array(inliers)[key_of],
    }
