import numpy as np
import pytest

from anomalies.core.detectors import title_vectors
from engines.encoders.core.word_vectors import WordVectors

TITLES = [f"{kind} {n}" for kind in ("steel tea kettle", "trail running shoe") for n in range(30)]


def test_titles_of_one_kind_are_closer_than_titles_of_two():
    vectors = title_vectors(WordVectors.train(TITLES), TITLES)
    cosines = vectors[:30] @ vectors.T
    assert (cosines[:, :30].mean(axis=1) > cosines[:, 30:].mean(axis=1)).all()


def test_a_title_alone_gets_the_same_vector_from_the_stored_model():
    words = WordVectors.train(TITLES)
    alone = title_vectors(WordVectors.from_bytes(words.to_bytes()), TITLES[:1])
    assert alone == pytest.approx(title_vectors(words, TITLES)[:1], abs=1e-4)


@pytest.mark.parametrize("title", ["kettle", "tea kettle", "???"])
def test_identical_or_wordless_titles_give_no_nan(title):
    vectors = title_vectors(WordVectors.train([title] * 3), [title, title, "!"])
    assert np.isfinite(vectors).all()
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-4)
    assert not vectors[2].any()
