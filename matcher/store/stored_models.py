"""The matcher's model versions, opened only as far as they are needed."""

from functools import cached_property
from typing import TYPE_CHECKING

from engines.versions.cache import StoredModel, opened
from engines.versions.files import read_arrays
from engines.versions.models import ModelVersion
from matcher import names
from matcher.core.model.decision import DecisionModel
from matcher.core.text.corpus import Corpus

if TYPE_CHECKING:
    from engines.encoders.photo_vectors import PhotoVectors
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.text_siamese import TextSiamese

JOINT_FILE, KNOWN_FILE = "joint.npz", "known.npz"
CORPUS_FILE, SIAMESE_FILE, DECISION_FILE = "corpus.npz", "siamese.npz", "decision.npz"


class Networks:
    """The slowly trained part: word vectors and the networks."""

    def __init__(self, version: ModelVersion) -> None:
        self.version = version

    @cached_property
    def text(self) -> "TextSiamese":
        """Loads TensorFlow."""
        from engines.encoders.store import WORD_VECTORS, load_word_vectors
        from matcher.nets.text_siamese import TextSiamese

        vectors = load_word_vectors(self.version.parts.get(kind=WORD_VECTORS))
        return TextSiamese.from_arrays(vectors, read_arrays(self.version, SIAMESE_FILE))

    @cached_property
    def photos(self) -> "PhotoVectors | None":
        from engines.encoders.photo_vectors import PhotoVectors

        version = self.version.parts.filter(kind=names.PHOTO_MODEL).first()
        return PhotoVectors(version) if version else None

    @cached_property
    def joint(self) -> "JointNetwork | None":
        from matcher.nets.joint_network import JointNetwork

        if JOINT_FILE not in self.version.checksums:
            return None
        return JointNetwork.from_arrays(self.text, read_arrays(self.version, JOINT_FILE))


class Models(StoredModel):
    """A decision model with the catalog's words, and the networks under it."""

    kind = names.DECISION_MODEL

    def __init__(self, version: ModelVersion) -> None:
        super().__init__(version)
        self.networks = opened(Networks, version.parts.get(kind=names.TEXT_MODEL))

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.from_arrays(read_arrays(self.version, CORPUS_FILE))

    @cached_property
    def decision(self) -> DecisionModel:
        return DecisionModel.from_arrays(read_arrays(self.version, DECISION_FILE))
