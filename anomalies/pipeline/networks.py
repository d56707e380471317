"""The classifier's encoders, trained again only when their offers or their answers have doubled."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db.models import Case, Q, QuerySet, TextField, Value, When

from anomalies import names
from anomalies.core.kind_pairs import choose_kind_photos
from anomalies.models import FILINGS
from anomalies.pipeline.stored_models import HEAD_FILE, Encoders, by_spelling
from anomalies.selectors import standing_rulings
from catalog.models import Offer
from catalog.selectors import counted
from common.arrays import Ints, pack_arrays
from common.bulk_numbers import read_numbers
from common.messages import Message
from common.progress import Progress
from engines.encoders.covers import PICTURED
from engines.encoders.devices import current_device
from engines.encoders.meanings import Meanings, dimensions_of
from engines.encoders.photo_features import pass_photos
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors, keep_encoder_open
from engines.encoders.prints import photo_hashes
from engines.encoders.store import train_word_vectors
from engines.encoders.weights import NoWeights, locate_backbone
from engines.runs.selectors import workable
from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of

MOST_TITLES = 50_000
# Kinds of product take more passes to come apart than spellings do.
WORDS_BUDGET = 800_000
# How often the word vectors read a title that a curator filed.
REPEATS = 3
NO_ENCODER = "none"


def fitting_encoders(
    filed: QuerySet[Offer], count: int, progress: Progress, *, force: bool = False
) -> Encoders:
    """Title vectors for these `count` offers, and the kind siamese if there is one by now."""
    titles = intact_versions(names.TITLE_MODEL).first()
    ruled = _ruled(filed).order_by("-pk")
    answers = ruled.count()
    has_doubled = not titles or min(count, MOST_TITLES) >= 2 * titles.statistics["offers"]
    if force or has_doubled or _is_untaught(titles, answers):
        progress.stage("Training word vectors")
        # Beside its category's name, a title's words come near those of others filed there.
        named = ruled.values_list("title", "category__name")[: MOST_TITLES // REPEATS]
        titles = train_word_vectors(
            _titles(filed),
            kind=names.TITLE_MODEL,
            words_budget=WORDS_BUDGET,
            lessons=[f"{name} {title} {name}" for title, name in named] * REPEATS,
            answers=answers,
        )
    siamese = _latest_siamese() or intact_versions(names.KIND_MODEL).first()
    return Encoders.of([titles, siamese, _latest_meanings()])


def _ruled(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    """Those whose category a curator chose or confirmed."""
    return offers.filter(pk__in=standing_rulings().filter(finding__in=FILINGS).values("offer"))


def _is_untaught(version: ModelVersion | None, answers: int) -> bool:
    had = version.statistics.get("answers", 0) if version else 0
    return answers >= max(FEWEST_ANSWERS, 2 * had)


def _latest_meanings() -> ModelVersion | None:
    versions = intact_versions(names.MEANING_MODEL)
    return versions.filter(statistics__encoder=settings.SENTENCE_ENCODER).first()


def meanings_are_due() -> bool:
    return settings.SENTENCE_ENCODER != NO_ENCODER and not _latest_meanings()


def read_meanings(progress: Progress) -> bool:
    """Whether there is an encoder. It reads all titles, so that no run waits for that."""
    name = settings.SENTENCE_ENCODER
    progress.stage("Fetching the sentence encoder")
    try:
        statistics = {"encoder": name, "dimensions": dimensions_of(name)}
    except NoWeights as error:
        progress.note(by_spelling(error))
        return False
    version = save_version(
        kind=names.MEANING_MODEL,
        file_format="sentence-encoder/1",
        files={},
        fingerprint=fingerprint_of(name),
        statistics=statistics,
    )
    titles = workable(counted(), names.JOB).values_list("title", flat=True)
    Meanings(version).encode_missing(titles.iterator(), progress)
    return True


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


def siamese_is_due(filed: QuerySet[Offer], *, force: bool) -> bool:
    pictured, latest = filed.filter(PICTURED), _latest_siamese()
    if (photos := pictured.count()) and _is_untaught(latest, _ruled(pictured).count()):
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
    ruled = set(_ruled(offers).values_list("pk", flat=True))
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
    backbone, count, answers = settings.PHOTO_BACKBONE, offers.count(), _ruled(offers).count()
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
