"""The engine's model versions, opened only as far as they are needed."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

from anomalies import names
from anomalies.core.classifier import Classifier
from anomalies.core.detectors import CategoryDetectors
from anomalies.core.kind_head import KindHead
from anomalies.core.offer import Arrays
from anomalies.core.weighing import Weighing
from engines.encoders.core.word_vectors import WordVectors
from engines.encoders.photo_vectors import PhotoVectors
from engines.encoders.store import load_word_vectors
from engines.versions.files import read_arrays
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version

CLASSIFIER_FILE, DETECTORS_FILE, HEAD_FILE = "classifier.npz", "detectors.npz", "head.npz"
MEMBERS = "members"


class Encoders:
    # The last that this process opened. They take seconds to load, and never change.
    _kept: ClassVar["Encoders | None"] = None

    def __init__(self, titles: ModelVersion, kinds: ModelVersion | None) -> None:
        self._titles = titles
        self.versions = [titles, *([kinds] if kinds else [])]
        self.photos = PhotoVectors(kinds) if kinds else None

    @classmethod
    def of(cls, versions: Iterable[ModelVersion | None]) -> "Encoders":
        by_kind = {version.kind: version for version in versions if version}
        wanted = cls(by_kind[names.TITLE_MODEL], by_kind.get(names.KIND_MODEL))
        if cls._kept is None or _identity(*cls._kept.versions) != _identity(*wanted.versions):
            cls._kept = wanted
        return cls._kept

    @cached_property
    def words(self) -> WordVectors:
        return load_word_vectors(self._titles)

    @cached_property
    def kind_head(self) -> KindHead | None:
        return (
            KindHead.from_arrays(read_arrays(self.photos.version, HEAD_FILE))
            if self.photos
            else None
        )


class Models:
    """A classifier, with the ensemble and the weighing that were fitted beside it."""

    _kept: ClassVar["Models | None"] = None

    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        self.encoders = Encoders.of(version.parts.all())
        self.weighing = Weighing(version.statistics["weighing"])

    @classmethod
    def open(cls, version_id: int) -> "Models":
        version = ModelVersion.objects.get(pk=version_id)
        if cls._kept is None or _identity(cls._kept.version) != _identity(version):
            cls._kept = cls(version)
        return cls._kept

    @classmethod
    def active(cls) -> "Models | None":
        version = active_version(names.CLASSIFIER)
        return cls.open(version.pk) if version else None

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.from_arrays(read_arrays(self.version, CLASSIFIER_FILE))

    @cached_property
    def detectors(self) -> dict[int, tuple[CategoryDetectors, set[int]]]:
        """By category, with the offers that they were fitted on."""
        parts = by_category(read_arrays(self.version, DETECTORS_FILE))
        return {
            category: (CategoryDetectors.from_arrays(arrays), set(arrays[MEMBERS].tolist()))
            for category, arrays in parts.items()
        }


def by_category(arrays: Arrays) -> dict[int, Arrays]:
    parts: dict[int, Arrays] = defaultdict(dict)
    for name, array in arrays.items():
        category, _, part = name.partition("/")
        parts[int(category)][part] = array
    return parts


def _identity(*versions: ModelVersion) -> list[object]:
    """A key alone may come again, in a database that was restored."""
    return [(version.pk, version.created_at) for version in versions]
