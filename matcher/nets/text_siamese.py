"""The text siamese: two titles of 21 word vectors in, the probability of one product out."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from common.arrays import Arrays, Floats, Ints
from engines.encoders.core.word_vectors import DIMENSIONS, WordVectors
from matcher.core.training_pairs.title_pairs import Title, TitlePairs
from matcher.nets import pairwise

TITLE_WORDS = 21
WIDTH = 24
# The likenesses at which a word's best counterpart is told apart: exact, nearly, ... unrelated.
LIKENESS_LEVELS = (1.0, 0.9, 0.75, 0.6, 0.4, 0.2)


def _alignment(cosines: Any) -> Any:
    """Per word: how like its best counterpart it is, alone and together with its neighbour."""
    best = ops.max(cosines, axis=2, keepdims=True)
    following = ops.pad(cosines[:, 1:, 1:], [[0, 0], [0, 1], [0, 1]])
    in_a_row = ops.max(cosines + following, axis=2, keepdims=True) / 2
    levels = ops.exp(-ops.square((best - np.array(LIKENESS_LEVELS, "float32")) / 0.08))
    return ops.concatenate([best, in_a_row, levels], axis=-1)


def build_network() -> keras.Model:
    """Both branches share every weight, and the head cannot tell which title came first."""
    titles = [keras.Input((TITLE_WORDS, DIMENSIONS)) for _ in range(2)]
    noise = layers.Dropout(0.2)
    describe = layers.Dense(WIDTH, "relu", kernel_regularizer=keras.regularizers.L2(1e-4))
    compare = layers.Dense(WIDTH, "relu")
    weigh = layers.Dense(WIDTH, "relu")

    cosines = ops.einsum("bik,bjk->bij", *titles)
    branches = []
    for title, against in zip(titles, (cosines, ops.transpose(cosines, (0, 2, 1))), strict=True):
        present = ops.sign(ops.abs(title[:, :, :1]) + ops.abs(title[:, :, 1:2]))
        words = ops.concatenate([noise(describe(title)), _alignment(against)], axis=-1)
        words = weigh(compare(words)) * present
        total = ops.sum(words, axis=1)
        mean = total / (ops.sum(present, axis=1) + 1)
        branches.append(ops.concatenate([total / 8, mean, ops.max(words, axis=1)], axis=-1))
    both = ops.concatenate([ops.minimum(*branches), ops.maximum(*branches)], axis=-1)
    return keras.Model(titles, layers.Dense(1)(layers.Dense(2 * WIDTH, "relu")(both)))


class TextSiamese:
    def __init__(self, vectors: WordVectors, *, centre: Floats, whitening: Floats) -> None:
        self._vectors, self._centre, self._whitening = vectors, centre, whitening
        self.network = build_network()
        self.runner = pairwise.runner_for(self.network)
        self.validation_losses: list[float] = []

    def look_up(self, titles: Sequence[Title]) -> pairwise.Lookup:
        """Each title's first words as rows of a table of vectors, whose row 0 is padding."""
        numbers: dict[str, int] = {}
        rows = np.zeros((len(titles), TITLE_WORDS), np.int32)
        for at, title in enumerate(titles):
            kept = [numbers.setdefault(word, len(numbers) + 1) for word in title[:TITLE_WORDS]]
            rows[at, : len(kept)] = kept
        white = (self._vectors.vectors(list(numbers)) - self._centre) @ self._whitening
        white /= np.linalg.norm(white, axis=1, keepdims=True).clip(min=1e-9)
        return pairwise.Lookup(rows, np.vstack([np.zeros(DIMENSIONS), white]).astype(np.float32))

    @classmethod
    def train(
        cls,
        vectors: WordVectors,
        pairs: TitlePairs,
        *,
        in_full: bool = True,
        on_epoch: Callable[[], object],
    ) -> "TextSiamese":
        keras.utils.set_random_seed(0)
        # On a small catalog all rare words point one way. Whitening
        # brings out how they are spelled.
        sample = vectors.vectors(sorted(set(chain.from_iterable(pairs.titles))) or [""])
        centre = sample.mean(axis=0)
        variances, axes = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
        whitening = axes / np.sqrt(variances.clip(min=0) + 1e-5 * variances.mean() + 1e-12)
        siamese = cls(vectors, centre=centre, whitening=whitening)
        if len(pairs.labels):
            examples = pairwise.Examples(
                pairs.left, pairs.right, pairs.labels, pairs.weights, pairs.validation
            )
            siamese.validation_losses = pairwise.fit(
                siamese.network,
                [siamese.look_up(pairs.titles)],
                examples,
                rate=4e-3,
                in_full=in_full,
                on_epoch=on_epoch,
            )
        return siamese

    def logits(self, titles: Sequence[Title], left: Ints, right: Ints) -> Floats:
        return pairwise.predict(self.runner, [self.look_up(titles)], left, right)

    def to_arrays(self) -> Arrays:
        return {
            "centre": self._centre,
            "whitening": self._whitening,
            **pairwise.weights_of(self.network),
        }

    @classmethod
    def from_arrays(cls, vectors: WordVectors, arrays: Arrays) -> "TextSiamese":
        siamese = cls(vectors, centre=arrays["centre"], whitening=arrays["whitening"])
        pairwise.restore_weights(siamese.network, arrays)
        return siamese
