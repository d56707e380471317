"""Titles as fastText sentence vectors, for the ensemble's detectors."""

from collections.abc import Sequence

import numpy as np

from anomalies.core.single_detectors import Vectors, unit
from encoders.core.word_vectors import WordVectors

# Kinds of goods take more passes to come apart than spellings do.
WORDS_BUDGET = 800_000
WHITENING_WORDS = 10_000
# Directions with less than this share of the average variance are noise, and are not enlarged.
VARIANCE_FLOOR = 0.01


def title_vectors(vectors: WordVectors, titles: Sequence[str]) -> Vectors:
    """Of length 1, or zeros for a title without words.

    Words learnt from one catalog all point much the same way, so the vectors are whitened. That is
    done by the model's own vocabulary: a title's vector never depends on the titles beside it.
    """
    sentences = vectors.sentence_vectors(titles)
    counts = vectors.commonest_words(WHITENING_WORDS)
    if len(counts) < 2:
        return unit(sentences)
    words, weights = unit(vectors.vectors(list(counts))), list(counts.values())
    centre = np.average(words, axis=0, weights=weights).astype(np.float32)
    variances, directions = np.linalg.eigh(np.cov(words.T, aweights=weights, ddof=0))
    spreads = np.sqrt(variances + VARIANCE_FLOOR * variances.mean() + 1e-12)
    whitening = ((directions / spreads) @ directions.T).astype(np.float32)
    sentences[sentences.any(axis=1)] -= centre
    return unit(sentences @ whitening)
