"""word2vec over tags, by fastText: each product's tags are a sentence."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Arrays, Floats
from engines.encoders.core.arithmetic import NUMPY, Arithmetic
from engines.encoders.core.word_vectors import skipgram
from recall.core.sparse import Ints, entries, pack_lines, unpack_lines
from recall.core.tags.vocabulary import Vocabulary

DIMENSIONS = 48
WINDOW = 8
# A rarer tag's vector is mostly noise.
FEWEST_PRODUCTS = 4
# Finding neighbours compares every two vectors, so their number is bounded.
MOST_TAGS = 20_000
WORDS_BUDGET = 2_500_000
NEIGHBOURS = 5
ANSWER_STEP = 0.5

KeyPairs = frozenset[tuple[str, str]]


def frequent_tags(vocabulary: Vocabulary) -> Ints:
    counts = vocabulary.product_counts
    commonest = np.argsort(-counts, kind="stable")[:MOST_TAGS]
    return np.sort(commonest[counts[commonest] >= FEWEST_PRODUCTS])


@dataclass(frozen=True)
class TagVectors:
    """Unit vectors by key, and for each the positions of its nearest others."""

    keys: list[str]
    vectors: Floats
    nearest: Ints

    @classmethod
    def train(
        cls, vocabulary: Vocabulary, products: csr_array, arithmetic: Arithmetic = NUMPY
    ) -> "TagVectors":
        tags = frequent_tags(vocabulary)
        vectors = _skipgram(csr_array(products[:, tags])) if len(tags) > 1 else None
        if vectors is None:
            return cls([], np.empty((0, DIMENSIONS), np.float32), np.empty((0, 0), np.int32))
        # Left as they are, the vectors of a small catalog all point much the same way.
        # A tag that stands in no sentence has zeros, and keeps them.
        trained = vectors.any(axis=1)
        vectors[trained] -= vectors[trained].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        nearest = arithmetic.nearest(vectors, min(NEIGHBOURS, len(vectors) - 1))
        return cls([vocabulary.keys[tag] for tag in tags], vectors, nearest)

    def taught(self, *, alike: KeyPairs, unlike: KeyPairs) -> "TagVectors":
        """With answers on edges: each tag is drawn to, or pushed from, the other.

        So it also comes nearer to the other's neighbours, or leaves them.
        """
        rows, vectors = {key: row for row, key in enumerate(self.keys)}, self.vectors.copy()
        for pairs, step in ((alike, ANSWER_STEP), (unlike, -ANSWER_STEP)):
            for one, other in sorted(pair for pair in pairs if rows.keys() >= {*pair}):
                ends = [rows[one], rows[other]]
                # Tags that are apart already must not become opposites.
                share = step if step > 0 else step * max(0, np.dot(*self.vectors[ends]))
                vectors[ends] += share * self.vectors[ends[::-1]]
        if not len(moved := np.flatnonzero((vectors != self.vectors).any(axis=1))):
            return self
        vectors[moved] /= np.linalg.norm(vectors[moved], axis=1, keepdims=True).clip(min=1e-9)
        nearest = self.nearest.copy()
        for row in moved:
            cosines = vectors @ vectors[row]
            cosines[row] = -np.inf
            nearest[row] = np.argpartition(-cosines, nearest.shape[1] - 1)[: nearest.shape[1]]
        return TagVectors(self.keys, vectors, nearest)

    def tags_in(self, vocabulary: Vocabulary) -> Ints:
        """The tag that each vector stands for; -1 where the catalog no longer has it."""
        return np.array([vocabulary.positions.get(key, -1) for key in self.keys], np.int32)

    def to_arrays(self) -> Arrays:
        return {"keys": pack_lines(self.keys), "vectors": self.vectors, "nearest": self.nearest}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TagVectors":
        return cls(unpack_lines(arrays["keys"]), arrays["vectors"], arrays["nearest"])


def _skipgram(sentences: csr_array) -> Floats | None:
    rows = np.flatnonzero(np.diff(sentences.indptr) > 1)
    if not len(rows):
        return None
    rng = np.random.default_rng(0)
    # Tags have no order, and the window should not follow the alphabet.
    shuffled = (rng.permutation(entries(sentences, row)[0]) for row in rng.permutation(rows))
    lines = (" ".join(map(str, tags.tolist())) for tags in shuffled)
    epochs = WORDS_BUDGET // sentences.nnz
    model = skipgram(lines, epochs=epochs, dim=DIMENSIONS, ws=WINDOW, maxn=0, bucket=0)
    return np.array([model.get_word_vector(str(tag)) for tag in range(sentences.shape[1])])
