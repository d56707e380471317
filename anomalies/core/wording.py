"""Offers' text as sparse rows, whose dot products say how alike two kinds of product are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from anomalies.core.offer import PlainOffer
from catalog.words import title_words
from common.arrays import Floats
from engines.encoders.core.bags import Bags, unit_rows, weighted

COLUMNS = 1 << 18
DESCRIPTION_CHARACTERS = 600
# Titles tend to name the kind of thing first, or else last.
POSITION_DECAY = 0.6
# Leading words, the whole title, its last word, its pairs of words, the description, the brand.
SHARES = (1.5, 1.0, 0.3, 0.3, 0.6, 0.2)


def _hashed(bags: Bags) -> sparse.csr_matrix:
    matrix = bags.matrix
    columns = (bags.buckets() % COLUMNS)[matrix.indices]
    return sparse.csr_matrix((matrix.data, columns, matrix.indptr), (matrix.shape[0], COLUMNS))


class _Terms:
    def __init__(self, offers: Sequence[PlainOffer]) -> None:
        titles = [title_words(each.title) for each in offers]
        # Codes and sizes tell products apart, but not kinds.
        self.names = [[word for word in title if word.isalpha()] for title in titles]
        self.words = Bags(self.names)
        described = (title_words(each.description[:DESCRIPTION_CHARACTERS]) for each in offers)
        self.counts = [
            _hashed(bags)
            for bags in (
                self.words,
                Bags(titles).grams(),
                Bags(name[-1:] for name in self.names).grams(),
                Bags(map(" ".join, pairwise(name)) for name in self.names),
                Bags(filter(str.isalpha, words) for words in described),
                Bags([each.brand.casefold()] if each.brand else [] for each in offers),
            )
        ]


@dataclass(frozen=True)
class Wording:
    rarities: Floats  # for each of SHARES, by hashed term

    @classmethod
    def fit(cls, offers: Sequence[PlainOffer]) -> tuple["Wording", sparse.csr_matrix]:
        terms = _Terms(offers)
        uses = np.array([counts.getnnz(axis=0) for counts in terms.counts])
        wording = cls(np.log((len(offers) + 1) / (uses + 0.5)).clip(min=0.01).astype(np.float16))
        return wording, wording._rows(terms)

    def rows(self, offers: Sequence[PlainOffer]) -> sparse.csr_matrix:
        return self._rows(_Terms(offers))

    def _rows(self, terms: _Terms) -> sparse.csr_matrix:
        rarities = self.rarities.astype(np.float32)
        views = [
            self._leading_words(terms, word_rarity=rarities[0], gram_rarity=rarities[1]),
            *(weighted(*view) for view in zip(terms.counts[1:], rarities[1:], strict=True)),
        ]
        scaled = [
            unit_rows(view) * np.float32(share**0.5)
            for view, share in zip(views, SHARES, strict=True)
        ]
        return unit_rows(sparse.hstack(scaled, format="csr"))

    @staticmethod
    def _leading_words(
        terms: _Terms, *, word_rarity: Floats, gram_rarity: Floats
    ) -> sparse.csr_matrix:
        """Each word by its spelling, weighed by how early and how rare it is."""
        column = {word: at for at, word in enumerate(terms.words.terms)}
        cells = [
            (row, column[word], place)
            for row, name in enumerate(terms.names)
            for place, word in enumerate(name)
        ]
        rows, columns, place = np.array(cells, np.int64).reshape(-1, 3).T
        weights = (1 + place) ** -POSITION_DECAY * np.sqrt(
            word_rarity[terms.words.buckets() % COLUMNS]
        )[columns]
        words = sparse.csr_matrix((weights, (rows, columns)), terms.words.matrix.shape, np.float32)
        spellings = _hashed(Bags([word] for word in terms.words.terms or [""]).grams())
        return words @ unit_rows(weighted(spellings, gram_rarity))
