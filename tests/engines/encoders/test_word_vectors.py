import numpy as np
import pytest

from engines.encoders.core.word_vectors import WordVectors
from engines.encoders.store import load_word_vectors, train_word_vectors

TITLES = [
    *(f"Chaleira elétrica inox {n}" for n in range(30)),
    *(f"Romance brochura clássico {n}" for n in range(30, 60)),
]
WORDS = ["chaleira", "romance", "unheard"]


@pytest.fixture
def _remembered_word_vectors():
    """Here every training is done afresh, to show that it repeats."""


@pytest.fixture(scope="module")
def vectors():
    return WordVectors.train(TITLES)


def test_every_word_has_128_dimensions(vectors):
    assert vectors.vectors(WORDS).shape == (3, 128)
    assert vectors.vectors([]).shape == (0, 128)


def test_a_misspelt_word_lies_nearest_the_word_that_was_meant(vectors):
    found = vectors.vectors(["chaleiras", "chaleira", "romance"])
    typo, meant, other = found / np.linalg.norm(found, axis=1, keepdims=True)

    assert typo @ meant > typo @ other


@pytest.mark.parametrize("titles", [["Kettle"], ["!!!", "???"]])
def test_a_catalog_of_hardly_any_words_trains(titles):
    assert np.isfinite(WordVectors.train(titles).vectors(WORDS)).all()


@pytest.mark.django_db
def test_the_same_titles_give_the_same_vectors_and_are_stored_once(vectors):
    version = train_word_vectors(TITLES)

    np.testing.assert_array_equal(load_word_vectors(version).vectors(WORDS), vectors.vectors(WORDS))
    assert train_word_vectors(TITLES) == version
    assert train_word_vectors(TITLES[1:]) != version


@pytest.mark.django_db
def test_another_engine_takes_the_same_vectors_without_training(monkeypatch):
    titles = TITLES[:3]
    first = train_word_vectors(titles)
    assert train_word_vectors(titles, kind="brief", words_budget=1).checksums != first.checksums
    monkeypatch.delattr(WordVectors, "train")

    second = train_word_vectors(titles, kind="other", words_budget=10**6)

    assert (second.kind, second.checksums) == ("other", first.checksums)
