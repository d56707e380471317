"""Titles as fastText sentence vectors, for the ensemble's detectors."""

from collections.abc import Sequence

from anomalies.core.single_detectors import Vectors, unit
from engines.encoders.core.word_vectors import WordVectors

# Kinds of product take more passes to come apart than spellings do.
WORDS_BUDGET = 800_000


def title_vectors(vectors: WordVectors, titles: Sequence[str]) -> Vectors:
    """Of length 1, or zeros for a title without words."""
    return unit(vectors.sentence_vectors(titles))
