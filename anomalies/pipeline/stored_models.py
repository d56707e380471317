"""The engine's model versions, opened only as far as they are needed."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from anomalies import names
from anomalies.core.classifier import Classifier
from anomalies.core.detectors import CategoryDetectors, title_vectors
from anomalies.core.kind_head import KindHead
from anomalies.core.meaning import joined
from anomalies.core.offer import PlainOffer
from anomalies.core.weighing import Weighing
from common.arrays import Floats, Ints
from common.messages import Message
from common.progress import Progress
from engines.encoders.core.word_vectors import WordVectors
from engines.encoders.meanings import Meanings
from engines.encoders.photo_vectors import PhotoVectors
from engines.encoders.store import load_word_vectors
from engines.encoders.weights import NoWeights
from engines.versions.cache import StoredModel, opened
from engines.versions.files import read_arrays, read_file
from engines.versions.models import ModelVersion

CLASSIFIER_FILE, DETECTORS_FILE, HEAD_FILE = "classifier.npz", "detectors.npz", "head.npz"
MEMBERS = "members"

T = TypeVar("T")


class Encoders:
    def __init__(
        self, titles: ModelVersion, kinds: ModelVersion | None, meanings: ModelVersion | None
    ) -> None:
        self._titles = titles
        self.versions = [each for each in (titles, kinds, meanings) if each]
        self.meanings = Meanings(meanings) if meanings else None
        self.photos = PhotoVectors(kinds) if kinds else None

    @classmethod
    def of(cls, versions: Iterable[ModelVersion | None]) -> "Encoders":
        by_kind = {version.kind: version for version in versions if version}
        return cls(
            by_kind[names.TITLE_MODEL],
            by_kind.get(names.KIND_MODEL),
            by_kind.get(names.MEANING_MODEL),
        )

    def encode_titles(self, titles: Iterable[str], progress: Progress) -> None:
        try:
            if self.meanings:
                self.meanings.encode_missing(titles, progress)
        except NoWeights as error:
            progress.note(by_spelling(error))

    def meaning_rows(self, offers: Sequence[PlainOffer]) -> Floats | None:
        if not self.meanings:
            return None
        titles = [each.title for each in offers]
        return joined(self.meanings.load(titles), title_vectors(self.words, titles))

    @cached_property
    def words(self) -> WordVectors:
        return opened(load_word_vectors, self._titles)

    @cached_property
    def kind_head(self) -> KindHead | None:
        return opened(_read_head, self.photos.version) if self.photos else None


def by_spelling(error: NoWeights) -> str:
    return Message("%(cause)s Titles are compared by their spelling alone.", cause=str(error))


def _read_head(version: ModelVersion) -> KindHead:
    return KindHead(**read_arrays(version, HEAD_FILE))


class Models(StoredModel):
    """A classifier, with the ensemble and the weighing that were fitted beside it."""

    kind = names.CLASSIFIER

    def __init__(self, version: ModelVersion) -> None:
        super().__init__(version)
        self.encoders = Encoders.of(version.parts.all())
        self.weighing = Weighing(version.statistics["weighing"])

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.from_arrays(read_arrays(self.version, CLASSIFIER_FILE))

    @cached_property
    def detectors(self) -> "Detectors":
        # An array is unpacked when it is asked for, as a few offers meet few categories.
        content = io.BytesIO(read_file(self.version, DETECTORS_FILE))
        return Detectors(np.load(content, allow_pickle=False))


class Detectors:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays, self._names = arrays, by_category({name: name for name in arrays})

    def of(self, category: int) -> tuple[CategoryDetectors, Ints] | None:
        """With the offers that they were fitted on."""
        found = {part: self._arrays[name] for part, name in self._names[category].items()}
        return (CategoryDetectors.from_arrays(found), found[MEMBERS]) if found else None


def by_category(named: Mapping[str, T]) -> dict[int, dict[str, T]]:
    parts: dict[int, dict[str, T]] = defaultdict(dict)
    for name, value in named.items():
        category, _, part = name.partition("/")
        parts[int(category)][part] = value
    return parts
