"""Mending the typos of a query, by the words that the catalog's tags have."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from recall.core.tags.vocabulary import Vocabulary
from recall.core.tags.words import name_key, read_terms

# From these lengths, a word may have one slip, and two.
ONE_SLIP, TWO_SLIPS = 4, 8
MOST_MENDED = 4


class Speller:
    def __init__(self, vocabulary: Vocabulary, names: Iterable[str]) -> None:
        """`names` are the keys of those that curators gave."""
        self._vocabulary = vocabulary
        self._uses = Counter(word for name in names for word in name.split(" "))
        for key, count in zip(vocabulary.keys, vocabulary.product_counts.tolist(), strict=True):
            for word in filter(str.isalpha, key.split(" ")):
                self._uses[word] += count
        self._words = [*self._uses]

    def mended(self, query: str) -> str:
        """The query as it is, if the catalog has all its words."""
        words = (term.key for term in read_terms(query) if term.key.isalpha() and not term.parts)
        unknown = (
            word
            for word in dict.fromkeys(words)
            if len(word) >= ONE_SLIP
            and word not in self._uses
            and self._vocabulary.find_key(word) is None
        )
        meant = {word: self._nearest(word) for word in islice(unknown, MOST_MENDED)}
        if not meant:
            return query
        return " ".join(meant.get(name_key(word), word) for word in query.split())

    def _nearest(self, word: str) -> str:
        """Of equals, the commonest."""
        slips = 1 + (len(word) >= TWO_SLIPS)
        near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=20)
        return min(near, key=lambda each: (each[1], -self._uses[each[0]]), default=(word,))[0]
