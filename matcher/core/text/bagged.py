"""Some offers' texts as bags of terms. Each is made once, for the corpus and for comparing."""

from collections.abc import Container, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from engines.encoders.core.bags import Bags, weighted
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import read, tokenise


class Bagged:
    def __init__(self, offers: Sequence[PlainOffer]) -> None:
        self.readings = [read(offer) for offer in offers]

    @cached_property
    def tokens(self) -> Bags:
        return Bags(each.tokens for each in self.readings)

    @cached_property
    def texts(self) -> Bags:
        """The tokens of title and description."""
        if not any(each.description for each in self.readings):
            return self.tokens
        return Bags(each.tokens + tokenise(each.description) for each in self.readings)

    @cached_property
    def codes(self) -> Bags:
        return Bags(each.codes for each in self.readings)

    @cached_property
    def grams(self) -> Bags:
        return self._words.grams()

    @cached_property
    def _words(self) -> Bags:
        return Bags(each.words for each in self.readings)

    def grams_without(self, words: Container[str]) -> Bags:
        kept = np.array([term not in words for term in self._words.terms], np.float32)
        if kept.all():
            return self.grams
        others = copy(self._words)
        others.matrix = weighted(others.matrix, kept)
        return others.grams()
