"""The terms that offers mention, as arrays. Reading them is the slow chunk of tagging."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from common.arrays import Arrays
from engines.encoders.core.bags import ragged_rows
from recall.core.sparse import Ints, pack_lines, unpack_lines
from recall.core.tags.vocabulary import Origin
from recall.core.tags.words import LONGEST_NAME, Term, fragments, name_key, read_terms

DESCRIPTION_TERMS = 100
DESCRIPTION_LENGTH = 1_500
# Each mention in the description adds this, up to twice.
DESCRIPTION_WEIGHT = 0.2
# A colour or a publisher says less than a title does.
ATTRIBUTE_WEIGHT = 0.5

# Places among the texts. `first` and `last` are a possible phrase's words, and otherwise -1.
_TEXTS = ("key", "label", "first", "last")
TERM = np.dtype([*((name, np.int32) for name in _TEXTS), ("origin", np.int8), ("weight", float)])


@dataclass(frozen=True)
class Wording:
    """What one offer says of itself."""

    title: str
    description: str = ""
    brand: str = ""
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()
    authors: Sequence[str] = ()
    attributes: Sequence[str] = ()


@dataclass(frozen=True)
class Mentions:
    """`mentioned` holds places among the `terms`; each offer's lie between two of the `ends`."""

    texts: list[str]
    terms: np.ndarray
    mentioned: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.ends) - 1

    @classmethod
    def read(cls, offers: Iterable[Wording]) -> "Mentions":
        places: dict[tuple[Term, Origin], int] = {}
        mentioned, ends = array("i"), [0]
        for offer in offers:
            mentioned.extend([places.setdefault(each, len(places)) for each in offer_terms(offer)])
            ends.append(len(mentioned))
        texts: dict[str, int] = {}
        terms = []
        for term, origin in places:
            named = (term.key, term.label, *(term.parts or ()))
            found = [texts.setdefault(text, len(texts)) for text in named]
            terms.append((*(found if term.parts else [*found, -1, -1]), origin, term.weight))
        return cls([*texts], np.array(terms, TERM), np.array(mentioned, np.int32), np.array(ends))

    @classmethod
    def joined(cls, chunks: Iterable["Mentions"]) -> "Mentions":
        """The offers of each chunk in turn."""
        texts: dict[str, int] = {}
        terms = [np.empty(0, TERM)]
        mentioned: list[Ints] = [np.empty(0, np.int32)]
        ends: list[Ints] = [np.zeros(1, int)]
        known = said = 0
        for chunk in chunks:
            places = np.array([*(texts.setdefault(text, len(texts)) for text in chunk.texts), -1])
            terms.append(chunk.terms.copy())
            for name in _TEXTS:
                terms[-1][name] = places[chunk.terms[name]]
            mentioned.append(chunk.mentioned + known)
            ends.append(chunk.ends[1:] + said)
            known, said = known + len(chunk.terms), said + len(chunk.mentioned)
        return cls([*texts], np.concatenate(terms), np.concatenate(mentioned), np.concatenate(ends))

    def of(self, offers: Ints) -> tuple[Ints, np.ndarray]:
        """What these offers mention, in order: each mention's place in `offers`, and its term."""
        owners, places = ragged_rows(self.ends, offers)
        return owners, self.terms.take(self.mentioned.take(places))

    def to_arrays(self) -> Arrays:
        return {**vars(self), "texts": pack_lines(self.texts)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Mentions":
        texts = unpack_lines(arrays["texts"])
        return cls(texts, arrays["terms"], arrays["mentioned"], arrays["ends"])


def offer_terms(offer: Wording) -> Iterator[tuple[Term, Origin]]:
    """A term may come more than once. Its highest weight counts."""
    pieces = fragments(offer.title) | fragments(offer.description[:DESCRIPTION_LENGTH])

    def origin_of(term: Term) -> Origin:
        return (
            Origin.PHRASE if term.parts else Origin.FRAGMENT if term.key in pieces else Origin.WORD
        )

    for place, term in enumerate(read_terms(offer.title)):
        origin = origin_of(term)
        yield term, Origin.LEADING if place == 0 and origin == Origin.WORD else origin
    described = islice(read_terms(offer.description[:DESCRIPTION_LENGTH]), DESCRIPTION_TERMS)
    for term, times in Counter(described).items():
        weight = term.weight * DESCRIPTION_WEIGHT * min(times, 2)
        yield term._replace(weight=weight), origin_of(term)
    for origin, names in (
        (Origin.GIVEN, offer.tags),
        (Origin.BRAND, [offer.brand]),
        (Origin.CATEGORY, offer.categories),
        (Origin.ATTRIBUTE, offer.attributes),
        (Origin.AUTHOR, offer.authors),
    ):
        weight = ATTRIBUTE_WEIGHT if origin == Origin.ATTRIBUTE else 1.0
        for name in names:
            if len(name) <= LONGEST_NAME and (key := name_key(name)):
                yield Term(key, " ".join(name.split()), weight), origin
