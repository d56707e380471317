"""Compares the columns that two offers fill in under one name."""

from collections.abc import Sequence

import numpy as np

from catalog.attributes.specs import equivalents
from common.arrays import Flags, Floats, Ints
from engines.encoders.core.bags import ragged_rows
from matcher.core.features.alignment import join
from matcher.core.features.likeness import Values
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.columns import read_columns, read_value
from matcher.core.text.corpus import Corpus
from matcher.core.text.reading import tokenise
from matcher.core.text.terms import codes_of

COLUMN_PREFIX = "column:"
# This many equal columns outvote the noisy ones.
OUTVOTING = 2


def _standard(normalised: str) -> str:
    for term, spelled in equivalents(normalised):
        normalised = normalised.replace(spelled, f" {term.replace('-', 'of')} ")
    return " ".join(tokenise(normalised))


class Columns:
    """A cell is one offer's value of one column."""

    def __init__(self, offers: Sequence[PlainOffer], corpus: Corpus) -> None:
        rows = [read_columns(offer) for offer in offers]
        cells = [
            (name, value, read_value(value, offer.word_rules))
            for offer, row in zip(offers, rows, strict=True)
            for name, value in row.items()
        ]
        self.names = ["", *dict.fromkeys(name for name, _, _ in cells if name)]
        self._featured = corpus.columns
        self._starts = np.cumsum([0, *map(len, rows)])
        self.cell_names = codes_of([name for name, _, _ in cells])
        self.cell_offers = np.repeat(np.arange(len(rows)), np.diff(self._starts))
        standard = {text: _standard(text) for text in {text for _, _, text in cells}}
        self.cell_values = codes_of([standard[text] for _, _, text in cells])
        self._values = Values([value for _, value, _ in cells])
        self._idle = np.array([name in corpus.vocabulary.idle_columns for name in self.names])
        self._naming = np.array([name in corpus.vocabulary.naming_columns for name in self.names])
        self._noisy = np.array([name in corpus.vocabulary.noisy_columns for name in self.names])

    def shared(self, left: Ints, right: Ints) -> tuple[Ints, Ints, Flags, Floats]:
        """For each column that both of a pair have: the pair, the column, whether the values
        are equal, and how alike they are.
        """
        (pairs, one), (others, other) = (
            ragged_rows(self._starts, left),
            ragged_rows(self._starts, right),
        )
        a, b = join(pairs << 32 | self.cell_names[one], others << 32 | self.cell_names[other])
        one, other = one[a], other[b]
        equal = (self.cell_values[one] == self.cell_values[other]) | self._values.same_day(
            one, other
        )
        likeness = np.ones(len(one), np.float32)
        likeness[~equal] = self._values.likeness(one[~equal], other[~equal])
        return pairs[a], self.cell_names[one], equal, likeness

    def compare(self, left: Ints, right: Ints) -> Features:
        pairs, names, equal, likeness = self.shared(left, right)
        noisy, informative = self._noisy[names], ~self._idle[names] & ~self._noisy[names]
        agreeing = np.bincount(pairs, equal & ~self._idle[names], len(left))
        features = {
            "columns_equal": np.log1p(agreeing),
            "named_by_columns": np.bincount(pairs, equal & self._naming[names], len(left))
            >= OUTVOTING,
            "column_conflict": (np.bincount(pairs, ~equal & informative, len(left)) > 0)
            | ((np.bincount(pairs, ~equal & noisy, len(left)) > 0) & (agreeing < OUTVOTING)),
        }
        for name in self._featured:
            values = features[COLUMN_PREFIX + name] = np.full(len(left), np.nan)
            if name in self.names:
                cells = names == self.names.index(name)
                values[pairs[cells]] = likeness[cells]
        return features
