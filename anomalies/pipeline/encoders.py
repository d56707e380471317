"""The encoders of titles: word vectors, trained again once their offers or answers have doubled,
and the pretrained sentence encoder.
"""

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from anomalies import names
from anomalies.pipeline.answers import is_untaught, ruled_among
from anomalies.pipeline.networks import latest_siamese
from anomalies.pipeline.stored_models import Encoders, by_spelling
from catalog.models import Offer
from catalog.selectors import counted
from common.arrays import Ints
from common.bulk_numbers import read_numbers
from common.progress import Progress
from engines.encoders.meanings import Meanings, dimensions_of
from engines.encoders.store import train_word_vectors
from engines.encoders.weights import NoWeights
from engines.runs.selectors import workable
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
    ruled = ruled_among(filed).order_by("-pk")
    answers = ruled.count()
    has_doubled = not titles or min(count, MOST_TITLES) >= 2 * titles.statistics["offers"]
    if force or has_doubled or is_untaught(titles, answers):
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
    siamese = latest_siamese() or intact_versions(names.KIND_MODEL).first()
    return Encoders.of([titles, siamese, _latest_meanings()])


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
