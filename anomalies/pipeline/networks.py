"""The kind siamese, trained again only when its photos or their answers have doubled."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db.models import Case, Q, QuerySet, TextField, Value, When

from anomalies import names
from anomalies.core.kind_pairs import choose_kind_photos
from anomalies.pipeline.answers import is_untaught, ruled_among
from anomalies.pipeline.stored_models import HEAD_FILE
from catalog.models import Offer
from common.arrays import Ints, pack_arrays
from common.messages import Message
from common.progress import Progress
from engines.encoders.covers import PICTURED
from engines.encoders.devices import current_device
from engines.encoders.photo_features import pass_photos
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors, keep_encoder_open
from engines.encoders.prints import photo_hashes
from engines.encoders.weights import NoWeights, locate_backbone
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of


def latest_siamese() -> ModelVersion | None:
    versions = intact_versions(names.KIND_MODEL)
    return versions.filter(statistics__backbone=settings.PHOTO_BACKBONE).first()


def siamese_is_due(filed: QuerySet[Offer], *, force: bool) -> bool:
    pictured, latest = filed.filter(PICTURED), latest_siamese()
    if (photos := pictured.count()) and is_untaught(latest, ruled_among(pictured).count()):
        return True
    trained_on = latest.statistics["photos"] if latest else 0
    return photos not in (0, trained_on) and (force or photos >= 2 * trained_on)


def train_due_siamese(filed: QuerySet[Offer], progress: Progress, *, force: bool) -> bool:
    """Whether there is a new one. It encodes the photos too, so that no run waits for that."""
    offers = filed.filter(PICTURED)
    if not siamese_is_due(filed, force=force):
        return False
    photos, kinds = _choose_photos(offers)
    if not len(photos):
        return False
    try:
        version = _train(photos.tolist(), kinds, offers, progress)
    except NoWeights as error:
        progress.note(
            Message("%(cause)s The search for anomalies goes on without photos.", cause=str(error))
        )
        return False
    PhotoVectors(version).encode_missing(list(offers.values_list("photo", flat=True)), progress)
    return True


def _choose_photos(offers: QuerySet[Offer]) -> tuple[Ints, Ints]:
    # An offer that a curator has yet to clear would teach the wrong kind.
    ruled = set(ruled_among(offers).values_list("pk", flat=True))
    sound = offers.exclude(Q(assessment__suspicion__gte=0.5) & ~Q(pk__among=ruled)).order_by("pk")
    # Where a curator has moved an offer, its seller's word for its kind is void too.
    kind = Case(
        When(corrected_category=None, then="product_kind"),
        default=Value(""),
        output_field=TextField(),
    )
    rows = list(sound.values_list("photo", kind, "category", "pk"))
    numbers: dict[object, int] = {}
    kinds = [
        numbers.setdefault(kind.casefold() or category, len(numbers))
        for _, kind, category, _ in rows
    ]
    return choose_kind_photos(
        [row[0] for row in rows],
        kinds,
        most=current_device().training_photos,
        first=[row[0] for row in rows if row[-1] in ruled],
    )


def _train(
    photos: Sequence[int], kinds: np.ndarray, offers: QuerySet[Offer], progress: Progress
) -> ModelVersion:
    backbone, count, answers = settings.PHOTO_BACKBONE, offers.count(), ruled_among(offers).count()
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
        statistics={"backbone": backbone, "photos": count, "answers": answers, "learned": photos},
        metrics={"trained_on": len(files), "validation_loss": min(losses), "epochs": len(losses)},
    )
    keep_encoder_open(version, siamese.encoder)
    return version
