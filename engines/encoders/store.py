"""The encoders as versions in the model store, where every engine can build on them."""

import hashlib
from collections.abc import Sequence

from engines.encoders.core.word_vectors import WORDS_BUDGET, WordVectors
from engines.versions.files import read_file
from engines.versions.models import ModelVersion
from engines.versions.selectors import version_with_fingerprint
from engines.versions.services import save_version

WORD_VECTORS = "word-vectors"
_FILE = "vectors.bin"


def train_word_vectors(
    titles: Sequence[str], *, kind: str = WORD_VECTORS, words_budget: int = WORDS_BUDGET
) -> ModelVersion:
    """The version trained on exactly these titles, which may exist already."""
    fingerprint = hashlib.sha256("\0".join(titles).encode()).hexdigest()
    return version_with_fingerprint(kind, fingerprint) or save_version(
        kind=kind,
        file_format="fasttext/1",
        files={_FILE: WordVectors.train(titles, words_budget=words_budget).to_bytes()},
        fingerprint=fingerprint,
        statistics={"offers": len(titles)},
    )


def load_word_vectors(version: ModelVersion) -> WordVectors:
    return WordVectors.from_bytes(read_file(version, _FILE))
