"""The title vectors and the kind siamese, trained again only when their material has doubled."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from anomalies import names
from anomalies.core.kind_pairs import choose_kind_photos
from anomalies.pipeline.stored_models import HEAD_FILE, Encoders
from catalog.models import Offer
from catalog.selectors import counted
from common.arrays import Ints, pack_arrays
from common.bulk_numbers import read_numbers
from common.messages import Message
from common.progress import Progress
from engines.encoders.covers import PICTURED
from engines.encoders.devices import current_device
from engines.encoders.photo_features import pass_photos
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors, keep_encoder_open
from engines.encoders.prints import photo_hashes
from engines.encoders.store import train_word_vectors
from engines.encoders.weights import NoWeights, locate_backbone
from engines.runs.selectors import workable
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of

MOST_TITLES = 50_000
# Kinds of product take more passes to come apart than spellings do.
WORDS_BUDGET = 800_000


def fitting_encoders(
    filed: QuerySet[Offer], count: int, progress: Progress, *, force: bool = False
) -> Encoders:
    """Title vectors for these `count` offers, and the kind siamese if there is one by now."""
    titles = intact_versions(names.TITLE_MODEL).first()
    if force or titles is None or min(count, MOST_TITLES) >= 2 * titles.statistics["offers"]:
        progress.stage("Training word vectors")
        titles = train_word_vectors(
            _titles(filed), kind=names.TITLE_MODEL, words_budget=WORDS_BUDGET
        )
    return Encoders.of([titles, _latest_siamese() or intact_versions(names.KIND_MODEL).first()])


def _titles(filed: QuerySet[Offer]) -> list[str]:
    """Of filed offers, and of others while there is room, as the matcher has them too."""
    offers = workable(counted(), names.JOB)
    every = np.random.default_rng(0).permutation(_ids(offers))
    drawn = every[np.argsort(~np.isin(every, _ids(filed)), kind="stable")[:MOST_TITLES]]
    chosen = Offer.objects.filter(pk__among=drawn.tolist()).order_by("pk")
    return list(chosen.values_list("title", flat=True))


def _ids(offers: QuerySet[Offer]) -> Ints:
    return np.sort(read_numbers(offers.values_list("pk"), np.dtype([("pk", np.int64)]))["pk"])


def _latest_siamese() -> ModelVersion | None:
    versions = intact_versions(names.KIND_MODEL)
    return versions.filter(statistics__backbone=settings.PHOTO_BACKBONE).first()


def siamese_is_due(photos: int, *, force: bool) -> bool:
    """For this many filed offers with photos."""
    latest = _latest_siamese()
    trained_on = latest.statistics["photos"] if latest else 0
    return photos not in (0, trained_on) and (force or photos >= 2 * trained_on)


def train_due_siamese(filed: QuerySet[Offer], progress: Progress, *, force: bool) -> bool:
    """Whether there is a new one. It encodes the photos too, so that no run waits for that."""
    offers = filed.filter(PICTURED)
    if not siamese_is_due(count := offers.count(), force=force):
        return False
    photos, kinds = _choose_photos(offers)
    if not len(photos):
        return False
    try:
        version = _train(photos.tolist(), kinds, count=count, progress=progress)
    except NoWeights as error:
        progress.note(
            Message("%(cause)s The search for anomalies goes on without photos.", cause=str(error))
        )
        return False
    PhotoVectors(version).encode_missing(list(offers.values_list("photo", flat=True)), progress)
    return True


def _choose_photos(offers: QuerySet[Offer]) -> tuple[Ints, Ints]:
    # An offer that a curator has yet to clear would teach the wrong kind.
    sound = offers.exclude(assessment__suspicion__gte=0.5).order_by("pk")
    rows = list(sound.values_list("photo", "product_kind", "category"))
    numbers: dict[object, int] = {}
    kinds = [
        numbers.setdefault(kind.casefold() or category, len(numbers)) for _, kind, category in rows
    ]
    return choose_kind_photos(
        [row[0] for row in rows], kinds, most=current_device().training_photos
    )


def _train(
    photos: Sequence[int], kinds: np.ndarray, *, count: int, progress: Progress
) -> ModelVersion:
    backbone = settings.PHOTO_BACKBONE
    location = locate_backbone(backbone)
    from anomalies.nets.kind_siamese import train_kind_siamese
    from engines.encoders.nets.backbones import load_backbone
    from engines.encoders.nets.stages import Stages

    network, early = load_backbone(location), []
    progress.stage("Preparing photos for training", len(photos))
    for features in pass_photos(Stages(network.early), photos):
        early.append(features.astype(np.float16))
        progress.advance()
    siamese = train_kind_siamese(network, np.stack(early), kinds=kinds, progress=progress)
    hashes = photo_hashes(photos)
    files = [hashes[photo] for photo in photos]
    losses = siamese.validation_losses
    version = save_version(
        kind=names.KIND_MODEL,
        file_format="kind-siamese/1",
        files={
            ENCODER_FILE: siamese.encoder.to_bytes(),
            HEAD_FILE: pack_arrays(vars(siamese.head)),
        },
        fingerprint=fingerprint_of(backbone, count, files, kinds.tolist()),
        statistics={"backbone": backbone, "photos": count, "learned": photos},
        metrics={"trained_on": len(files), "validation_loss": min(losses), "epochs": len(losses)},
    )
    keep_encoder_open(version, siamese.encoder)
    return version
