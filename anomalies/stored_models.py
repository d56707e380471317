"""The engine's model versions, opened only as far as they are needed."""

from collections import defaultdict
from functools import cached_property

from anomalies import names
from anomalies.core.classifier import Classifier
from anomalies.core.detectors import CategoryDetectors
from anomalies.core.goods import Arrays
from anomalies.core.kind_head import KindHead
from anomalies.core.weighing import Weighing
from encoders.core.word_vectors import WordVectors
from encoders.photo_vectors import PhotoVectors
from encoders.store import load_word_vectors
from modelstore.arrays import read_arrays
from modelstore.models import ModelVersion

CLASSIFIER_FILE, DETECTORS_FILE, HEAD_FILE = "classifier.npz", "detectors.npz", "head.npz"
MEMBERS = "members"


class Encoders:
    def __init__(self, titles: ModelVersion, kinds: ModelVersion | None) -> None:
        self._titles = titles
        self.versions = [titles, *([kinds] if kinds else [])]
        self.photos = PhotoVectors(kinds) if kinds else None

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

    def __init__(self, version: ModelVersion, encoders: Encoders | None = None) -> None:
        self.version = version
        pins = {pin.kind: pin for pin in version.pins.all()}
        self.encoders = encoders or Encoders(pins[names.TITLE_MODEL], pins.get(names.KIND_MODEL))
        self.weighing = Weighing(version.statistics["weighing"])

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.from_arrays(read_arrays(self.version, CLASSIFIER_FILE))

    @cached_property
    def detectors(self) -> dict[int, tuple[CategoryDetectors, set[int]]]:
        """By category, with the offers that they were fitted on."""
        parts: dict[int, Arrays] = defaultdict(dict)
        for name, array in read_arrays(self.version, DETECTORS_FILE).items():
            category, _, part = name.partition("/")
            parts[int(category)][part] = array
        return {
            category: (CategoryDetectors.from_arrays(arrays), set(arrays[MEMBERS].tolist()))
            for category, arrays in parts.items()
        }
