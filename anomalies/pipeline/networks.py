"""The title vectors and the kind siamese, trained again only when their material has doubled."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from anomalies import names
from anomalies.core.kind_pairs import choose_kind_photos
from anomalies.pipeline.stored_models import HEAD_FILE, Encoders
from catalog.models import Offer
from catalog.photos.files import open_photo
from common.arrays import pack_arrays
from common.progress import Progress
from engines.encoders.covers import PICTURED
from engines.encoders.photo_vectors import ENCODER_FILE
from engines.encoders.prints import photo_hashes
from engines.encoders.store import train_word_vectors
from engines.encoders.weights import NoWeights, locate_backbone
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of

MOST_TITLES = 50_000
# Kinds of product take more passes to come apart than spellings do.
WORDS_BUDGET = 800_000


def fitting_encoders(
    filed: QuerySet[Offer], progress: Progress, *, force: bool = False
) -> Encoders:
    titles, count = intact_versions(names.TITLE_MODEL).first(), filed.count()
    if force or titles is None or min(count, MOST_TITLES) >= 2 * titles.statistics["offers"]:
        progress.stage("Training word vectors")
        every = list(filed.order_by("pk").values_list("title", flat=True))
        drawn = np.sort(np.random.default_rng(0).permutation(len(every))[:MOST_TITLES])
        titles = train_word_vectors(
            [every[at] for at in drawn], kind=names.TITLE_MODEL, words_budget=WORDS_BUDGET
        )
    try:
        kinds = _fitting_kind_siamese(filed.filter(PICTURED), progress, force=force)
    except NoWeights as error:
        progress.note(f"{error} The search for anomalies goes on without photos.")
        kinds = None
    return Encoders.of([titles, kinds])


def _fitting_kind_siamese(
    offers: QuerySet[Offer], progress: Progress, *, force: bool
) -> ModelVersion | None:
    backbone, count = settings.PHOTO_BACKBONE, offers.count()
    latest = intact_versions(names.KIND_MODEL).filter(statistics__backbone=backbone).first()
    trained_on = latest.statistics["photos"] if latest else 0
    if not count or count == trained_on or (count < 2 * trained_on and not force):
        return latest
    # An offer that a curator has yet to clear would teach the wrong kind.
    sound = offers.exclude(assessment__suspicion__gte=0.5).order_by("pk")
    rows = list(sound.values_list("photo", "product_kind", "category"))
    numbers: dict[object, int] = {}
    kinds = [
        numbers.setdefault(kind.casefold() or category, len(numbers)) for _, kind, category in rows
    ]
    if len(numbers) < 2:
        return latest
    photos, chosen = choose_kind_photos(
        [row[0] for row in rows], kinds, most=settings.PHOTO_TRAINING_BUDGET
    )
    return (
        _train(photos.tolist(), chosen, count=count, progress=progress) if len(photos) else latest
    )


def _train(
    photos: Sequence[int], kinds: np.ndarray, *, count: int, progress: Progress
) -> ModelVersion:
    backbone = settings.PHOTO_BACKBONE
    location = locate_backbone(backbone)
    from anomalies.nets.kind_siamese import train_kind_siamese
    from engines.encoders.nets.backbones import load_backbone

    hashes = photo_hashes(photos)
    files = [hashes[photo] for photo in photos]
    siamese = train_kind_siamese(
        load_backbone(location),
        lambda number: open_photo(files[number]),
        kinds=kinds,
        progress=progress,
    )
    losses = siamese.validation_losses
    return save_version(
        kind=names.KIND_MODEL,
        file_format="kind-siamese/1",
        files={
            ENCODER_FILE: siamese.encoder.to_bytes(),
            HEAD_FILE: pack_arrays(vars(siamese.head)),
        },
        fingerprint=fingerprint_of(backbone, count, files, kinds.tolist()),
        statistics={"backbone": backbone, "photos": count},
        metrics={"trained_on": len(files), "validation_loss": min(losses), "epochs": len(losses)},
    )
