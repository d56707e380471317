"""The text siamese: two titles of 21 word vectors in, the probability of one product out."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from encoders.core.word_vectors import DIMENSIONS, WordVectors
from matcher.core.listing import Arrays, Floats, Ints
from matcher.core.title_pairs import Title, TitlePairs

TITLE_WORDS = 21
WIDTH = 24
PATIENCE = 5
MOST_EPOCHS = 30
# Training ends after this many examples even if it is still improving, to keep a first run short.
EXAMPLES_BUDGET = 250_000
TRAINING_BATCH, SCORING_BATCH = 128, 1024
STEPS_AT_ONCE = 16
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


class _Titles:
    """Titles as rows of a table of word vectors, whose row 0 is the padding."""

    def __init__(self, titles: Sequence[Title], encode: Callable[[list[str]], Floats]) -> None:
        rows: dict[str, int] = {}
        self.words = np.zeros((len(titles), TITLE_WORDS), np.int32)
        for at, title in enumerate(titles):
            kept = [rows.setdefault(word, len(rows) + 1) for word in title[:TITLE_WORDS]]
            self.words[at, : len(kept)] = kept
        self.table = np.vstack([np.zeros(DIMENSIONS), encode(list(rows))]).astype(np.float32)

    def __getitem__(self, titles: Ints) -> Floats:
        return self.table[self.words[titles]]

    def in_front_of(self, network: keras.Model) -> keras.Model:
        """The network fed by word numbers, which are 128 times less to copy than their vectors."""
        lookup = layers.Embedding(*self.table.shape, weights=[self.table], trainable=False)
        titles = [keras.Input((TITLE_WORDS,), dtype="int32") for _ in range(2)]
        return keras.Model(titles, network([lookup(title) for title in titles]))


class TextSiamese:
    def __init__(self, vectors: WordVectors, *, centre: Floats, whitening: Floats) -> None:
        self._vectors, self._centre, self._whitening = vectors, centre, whitening
        self.network = build_network()
        self.validation_losses: list[float] = []

    def _encode(self, words: list[str]) -> Floats:
        white = (self._vectors.vectors(words) - self._centre) @ self._whitening
        return np.asarray(white / np.linalg.norm(white, axis=1, keepdims=True).clip(min=1e-9))

    @classmethod
    def train(
        cls, vectors: WordVectors, pairs: TitlePairs, *, on_epoch: Callable[[], object]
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
            siamese._fit(pairs, on_epoch)
        return siamese

    def _fit(self, pairs: TitlePairs, on_epoch: Callable[[], object]) -> None:
        held = pairs.validation
        if held.all() or not held.any():
            held = np.arange(len(held)) % 5 == 0
        titles = _Titles(pairs.titles, self._encode)

        def examples(rows: Ints) -> tuple[list[NDArray[np.int32]], Floats, Floats]:
            both = [titles.words[side[rows]] for side in (pairs.left, pairs.right)]
            return both, pairs.labels[rows], pairs.weights[rows]

        inputs, labels, weights = examples(np.flatnonzero(~held))
        trainer = titles.in_front_of(self.network)
        trainer.compile(
            keras.optimizers.Adam(4e-3),
            keras.losses.BinaryCrossentropy(from_logits=True),
            steps_per_execution=STEPS_AT_ONCE,
        )
        history = trainer.fit(
            inputs,
            labels,
            sample_weight=weights,
            batch_size=TRAINING_BATCH,
            validation_data=examples(np.flatnonzero(held)),
            validation_batch_size=SCORING_BATCH,
            epochs=int(np.clip(EXAMPLES_BUDGET // len(held), PATIENCE + 1, MOST_EPOCHS)),
            callbacks=[
                keras.callbacks.EarlyStopping(patience=PATIENCE, restore_best_weights=True),
                keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: on_epoch()),
            ],
            verbose=0,
        )
        self.validation_losses = history.history["val_loss"]

    def logits(self, titles: Sequence[Title], left: Ints, right: Ints) -> Floats:
        encoded = _Titles(titles, self._encode)
        result = np.zeros(len(left), np.float32)
        for start in range(0, len(left), SCORING_BATCH):
            # Every batch has one shape, so that the network is compiled once.
            rows = np.arange(start, start + SCORING_BATCH).clip(max=len(left) - 1)
            batch = [encoded[left[rows]], encoded[right[rows]]]
            result[rows] = self.network.predict_on_batch(batch)[:, 0]
        return result

    def to_arrays(self) -> Arrays:
        weights = {f"weights.{at}": array for at, array in enumerate(self.network.get_weights())}
        return {"centre": self._centre, "whitening": self._whitening, **weights}

    @classmethod
    def from_arrays(cls, vectors: WordVectors, arrays: Arrays) -> "TextSiamese":
        siamese = cls(vectors, centre=arrays["centre"], whitening=arrays["whitening"])
        network = siamese.network
        network.set_weights([arrays[f"weights.{at}"] for at in range(len(network.weights))])
        return siamese
