"""fastText word vectors, trained on the catalog's own cleaned titles."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from numpy.typing import NDArray

from catalog.words import title_words

DIMENSIONS = 128
# fastText's defaults suit billions of words. A catalog needs many passes: as many as fit a budget.
MOST_EPOCHS = 40
WORDS_BUDGET = 400_000
FEWEST_BUCKETS, MOST_BUCKETS = 2_000, 60_000


def skipgram(sentences: Iterable[str], *, epochs: int, **settings: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "sentences.txt")
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(f"{sentence}\n" for sentence in sentences)
        return fasttext.train_unsupervised(
            str(corpus),
            model="skipgram",
            minCount=1,
            epoch=int(np.clip(epochs, 1, MOST_EPOCHS)),
            t=1e-3,
            thread=1,  # only one thread repeats exactly
            verbose=0,
            **settings,
        )


def epochs_for(titles: Sequence[str], words_budget: int) -> int:
    words = sum(len(title_words(title)) for title in titles)
    return int(np.clip(words_budget // max(words, 1), 1, MOST_EPOCHS))


class WordVectors:
    def __init__(self, model: Any) -> None:
        self._model = model

    @classmethod
    def train(cls, titles: Sequence[str], *, words_budget: int = WORDS_BUDGET) -> "WordVectors":
        cleaned = [title_words(title) for title in titles]
        distinct = len({word for title in cleaned for word in title})
        model = skipgram(
            map(" ".join, cleaned),
            epochs=epochs_for(titles, words_budget),
            dim=DIMENSIONS,
            minn=3,
            maxn=5,
            bucket=int(np.clip(8 * distinct, FEWEST_BUCKETS, MOST_BUCKETS)),
        )
        return cls(model)

    def vectors(self, wanted: Sequence[str]) -> NDArray[np.float32]:
        """One row per word. A word never seen gets its vector from its character n-grams."""
        rows = [self._model.get_word_vector(word) for word in wanted]
        return np.array(rows, np.float32).reshape(len(wanted), DIMENSIONS)

    def sentence_vectors(self, titles: Sequence[str]) -> NDArray[np.float32]:
        """One row per title: the mean of its words' directions, or zeros if it has no words."""
        rows = np.zeros((len(titles), DIMENSIONS), np.float32)
        for row, title in zip(rows, titles, strict=True):
            row[:] = self._model.get_sentence_vector(" ".join(title_words(title)))
        return rows

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vectors.bin")
            self._model.save_model(str(path))
            return path.read_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "WordVectors":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vectors.bin")
            path.write_bytes(content)
            return cls(fasttext.load_model(str(path)))
