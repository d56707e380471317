"""The encoders as versions in the model store, where every engine can build on them."""

import hashlib
from collections.abc import Sequence

from engines.encoders.core.word_vectors import WORDS_BUDGET, WordVectors, epochs_for
from engines.versions.files import read_file
from engines.versions.models import ModelVersion
from engines.versions.selectors import version_with_fingerprint
from engines.versions.services import save_version

WORD_VECTORS = "word-vectors"
_FILE, _FORMAT = "vectors.bin", "fasttext/1"


def train_word_vectors(
    titles: Sequence[str],
    *,
    kind: str = WORD_VECTORS,
    words_budget: int = WORDS_BUDGET,
    lessons: Sequence[str] = (),
    answers: int = 0,
) -> ModelVersion:
    """The version trained on exactly these titles, which any engine may have trained already.

    `lessons` are further sentences, made from that many `answers`.
    """
    offers, titles = len(titles), [*titles, *lessons]
    fingerprint = hashlib.sha256("\0".join(titles).encode()).hexdigest()
    if known := version_with_fingerprint(kind, fingerprint):
        return known
    # Each engine has versions of its own, since it activates them and rolls them back alone.
    epochs = epochs_for(titles, words_budget)
    same = ModelVersion.objects.filter(
        file_format=_FORMAT, fingerprint=fingerprint, statistics__epochs=epochs
    ).first()
    content = (
        read_file(same, _FILE)
        if same
        else WordVectors.train(titles, words_budget=words_budget).to_bytes()
    )
    return save_version(
        kind=kind,
        file_format=_FORMAT,
        files={_FILE: content},
        fingerprint=fingerprint,
        statistics={"offers": offers, "epochs": epochs, "answers": answers},
    )


def load_word_vectors(version: ModelVersion) -> WordVectors:
    return WordVectors.from_bytes(read_file(version, _FILE))
