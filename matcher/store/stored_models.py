"""The matcher's model versions, opened only as far as they are needed."""

from functools import cached_property
from typing import TYPE_CHECKING

from common.arrays import Ints
from engines.versions.cache import StoredModel, opened
from engines.versions.files import read_arrays
from engines.versions.models import ModelVersion
from matcher import names
from matcher.core.graph import no_pairs
from matcher.core.model.decision import DecisionModel
from matcher.core.text.corpus import Corpus

if TYPE_CHECKING:
    from engines.encoders.photo_vectors import PhotoVectors
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.text_siamese import TextSiamese

JOINT_FILE, KNOWN_FILE = "joint.npz", "known.npz"
CORPUS_FILE, SIAMESE_FILE, DECISION_FILE = "corpus.npz", "siamese.npz", "decision.npz"


class Networks:
    """The slowly trained part, under its topmost version: a text network with what it is built on,
    or a photo network alone. A catalog's first model has neither.
    """

    def __init__(self, version: ModelVersion | None) -> None:
        self.version = version
        self.key = version.pk if version else None  # what the stored outputs are noted under
        self.reads_titles = bool(version and version.kind == names.TEXT_MODEL)
        self.photo_version = version
        if version and self.reads_titles:
            self.photo_version = version.parts.filter(kind=names.PHOTO_MODEL).first()

    @classmethod
    def open(cls, version: ModelVersion | None) -> "Networks":
        return opened(cls, version) if version else cls(None)

    def hold(self, text: "TextSiamese", joint: "JointNetwork | None") -> "Networks":
        """Use networks that this process has just trained."""
        self.reads_titles, self.text, self.joint = True, text, joint
        return self

    @cached_property
    def text(self) -> "TextSiamese":
        """Only where it `reads_titles`. Loads TensorFlow."""
        from engines.encoders.store import WORD_VECTORS, load_word_vectors
        from matcher.nets.text_siamese import TextSiamese

        assert self.version
        vectors = load_word_vectors(self.version.parts.get(kind=WORD_VECTORS))
        return TextSiamese.from_arrays(vectors, read_arrays(self.version, SIAMESE_FILE))

    @property
    def learned_keys(self) -> Ints:
        """The pairs that the text network was trained on."""
        if not self.version or not self.reads_titles:
            return no_pairs()
        return read_arrays(self.version, KNOWN_FILE)["keys"]

    @cached_property
    def photos(self) -> "PhotoVectors | None":
        from engines.encoders.photo_vectors import PhotoVectors

        return PhotoVectors(self.photo_version) if self.photo_version else None

    @cached_property
    def joint(self) -> "JointNetwork | None":
        from matcher.nets.joint_network import JointNetwork

        if not self.version or JOINT_FILE not in self.version.checksums:
            return None
        return JointNetwork.from_arrays(self.text, read_arrays(self.version, JOINT_FILE))


class Models(StoredModel):
    """A decision model with the catalog's words, and the networks under it."""

    kind = names.DECISION_MODEL

    def __init__(self, version: ModelVersion) -> None:
        super().__init__(version)
        self.networks = Networks.open(version.parts.first())

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.from_arrays(read_arrays(self.version, CORPUS_FILE))

    @cached_property
    def decision(self) -> DecisionModel:
        return DecisionModel.from_arrays(read_arrays(self.version, DECISION_FILE))
