"""Looks for each token of an offer in another offer, for many pairs at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq, Prefix
from scipy import sparse

from catalog.attributes.specs import CACHED_OFFERS, equivalents
from common.arrays import Flags, Floats, Ints
from engines.encoders.core.bags import ragged_rows
from matcher.core.graph import distinct
from matcher.core.text.reading import tokenise

LONGEST_JOIN = 3
# How far a word is taken for the longer one that it begins, by its length.
PREFIX_LIKENESS = (0, 0.4, 0.7, 0.9)
ABBREVIATION_LIKENESS, MISSPELLING_LIKENESS = 0.6, 0.8
LETTERS_PER_SLIP = 5


class State(IntEnum):
    MISSING = 0
    DESCRIBED = 1  # only the other's description has it
    JOINED = 2  # the other writes it as several tokens
    STATED = 3


@dataclass(frozen=True)
class Texts:
    """One offer's normalised texts."""

    title: str
    columns: dict[str, str]
    description: str


@dataclass(frozen=True)
class Side:
    """An entry for each distinct token of one offer of each pair, the title's first."""

    pairs: Ints
    slots: Ints
    terms: Ints
    states: Ints
    in_title: Flags
    likeness: Floats  # of a token that is not stated, to the other's most similar spare token
    resembled: Ints  # that token


def join(one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """The positions of every two equal keys."""
    order = np.argsort(other, kind="stable")
    ordered = other[order]
    first, last = (np.searchsorted(ordered, one, side) for side in ("left", "right"))
    owners = np.repeat(np.arange(len(one)), last - first)
    return owners, order[np.arange(len(owners)) + (last - (last - first).cumsum())[owners]]


@lru_cache(maxsize=CACHED_OFFERS)
def _spans(text: str) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The tokens, and the terms that some of them make up: joined, or as a standard measure."""
    tokens = tokenise(text)
    spans = [(term, tokenise(spelled)) for term, spelled in equivalents(text)]
    for size in range(2, LONGEST_JOIN + 1):
        for at in range(len(tokens) - size + 1):
            if (joined := "".join(tokens[at : at + size])).isalpha():
                spans.append((joined, tokens[at : at + size]))
    return tokens, spans


class Aligner:
    """A slot is one offer's use of a token, and a way is another term that would account for it."""

    def __init__(self, offers: Sequence[Texts]) -> None:
        read = [[_spans(text) for text in (each.title, *each.columns.values())] for each in offers]
        numbers = {"": 0}
        for fields in read:
            for tokens, spans in fields:
                for term in (*tokens, *(term for term, _ in spans if term[0] == "=")):
                    numbers.setdefault(term, len(numbers))
        for offer in offers:
            for name in offer.columns:
                numbers.setdefault(f"={name}:", len(numbers))
        self.terms = np.array(list(numbers), object)
        slots: list[tuple[int, int, int, int]] = []
        ways: list[tuple[int, int]] = []
        states_of: list[dict[int, int]] = []
        starts = [0]
        for offer, fields in zip(offers, read, strict=True):
            described = numbers.keys() & tokenise(offer.description)
            states = {numbers[token]: int(State.DESCRIBED) for token in described}
            names = [numbers[f"={name}:"] for name in offer.columns]
            slot_of: dict[str, int] = {}
            for field, (tokens, spans) in enumerate(fields):
                first = len(slots)
                row = [0, *map(numbers.__getitem__, tokens), 0]
                for at, token in enumerate(tokens):
                    if slot_of.setdefault(token, len(slots)) == len(slots):
                        slots.append((row[at + 1], row[at], row[at + 2], field))
                if field:  # a column that both offers have is compared as a whole, elsewhere
                    states[names[field - 1]] = State.STATED
                    ways.extend((slot, names[field - 1]) for slot in range(first, len(slots)))
                for term, covered in spans:
                    if number := numbers.get(term):
                        ways.extend((slot_of[t], number) for t in covered if t in slot_of)
                        states[number] = State.STATED if term[0] == "=" else State.JOINED
            states.update(dict.fromkeys(map(numbers.__getitem__, slot_of), State.STATED))
            states_of.append(states)
            starts.append(len(slots))
        self._starts = np.array(starts)
        self.slot_terms, self.before, self.after, fields_of = _columns(slots, 4)
        self._in_title = fields_of == 0
        self.slot_offers = np.repeat(np.arange(len(offers)), np.diff(self._starts))
        self.places = np.arange(len(slots)) - self._starts[self.slot_offers]
        way_slots, self._way_terms = _columns(sorted(ways), 2)
        self._way_slots = way_slots
        self._way_starts = np.searchsorted(way_slots, np.arange(len(slots) + 1))
        self._states = _matrix(states_of, len(numbers))
        self.is_number = np.array([term[:1].isdigit() for term in numbers])
        self._initials = np.array([ord(term[0]) if term else 0 for term in numbers])
        self.lengths = np.array([*map(len, numbers)])

    def beside(self, terms: Flags) -> Flags:
        """The slots that stand next to one of these terms."""
        return np.asarray(terms[self.before] | terms[self.after])

    def part_of(self, terms: Flags) -> Flags:
        """The slots that make up one of these terms, as "64" and "gb" do a standard measure."""
        found = np.zeros(len(self.slot_terms), bool)
        found[self._way_slots[terms[self._way_terms]]] = True
        return found

    def align(self, left: Ints, right: Ints) -> tuple[Side, Side]:
        one, other = self._side(left, right), self._side(right, left)
        spare = [
            np.flatnonzero((side.states <= State.DESCRIBED) & ~self.is_number[side.terms])
            for side in (one, other)
        ]
        mine, theirs = join(
            *(
                side.pairs[at] << 24 | self._initials[side.terms[at]]
                for side, at in zip((one, other), spare, strict=True)
            )
        )
        mine, theirs = spare[0][mine], spare[1][theirs]
        likeness = self._likeness(one.terms[mine], other.terms[theirs])
        order = np.flatnonzero(likeness)
        order = order[np.argsort(likeness[order], kind="stable")]  # the best is written last
        for side, at, partner, at_partner in (one, mine, other, theirs), (other, theirs, one, mine):
            side.likeness[at[order]] = likeness[order]
            side.resembled[at[order]] = partner.terms[at_partner[order]]
        return one, other

    def _side(self, offers: Ints, partners: Ints) -> Side:
        pairs, slots = ragged_rows(self._starts, offers)
        terms = self.slot_terms[slots]
        states = self._look_up(partners[pairs], terms)
        unfound = np.flatnonzero(states <= State.DESCRIBED)
        owners, ways = ragged_rows(self._way_starts, slots[unfound])
        found = self._look_up(partners[pairs[unfound[owners]]], self._way_terms[ways])
        states[unfound[owners[found == State.STATED]]] = State.JOINED
        nothing = np.zeros(len(slots), np.float32)
        return Side(pairs, slots, terms, states, self._in_title[slots], nothing, 0 * terms)

    def _look_up(self, offers: Ints, terms: Ints) -> Ints:
        return np.asarray(self._states[offers, terms]).ravel() if len(terms) else terms

    def _likeness(self, one: Ints, other: Ints) -> Floats:
        """Of words with one initial: as a beginning, an abbreviation or a misspelling."""
        keys = distinct(one << 32 | other)
        one_of, other_of = keys >> 32, keys & 0xFFFFFFFF
        texts = self.terms[one_of], self.terms[other_of]
        shorter = np.minimum(self.lengths[one_of], self.lengths[other_of])
        begins, within, slips = (
            process.cpdist(*texts, scorer=scorer).astype(int)
            for scorer in (Prefix.similarity, LCSseq.similarity, OSA.distance)
        )
        likeness = np.select(
            [
                begins == shorter,
                slips * LETTERS_PER_SLIP <= shorter + 1,
                (within == shorter) | (begins >= LETTERS_PER_SLIP),
            ],
            [
                np.take(PREFIX_LIKENESS, shorter, mode="clip"),
                MISSPELLING_LIKENESS,
                ABBREVIATION_LIKENESS,
            ],
        )
        return np.asarray(likeness[np.searchsorted(keys, one << 32 | other)])


def _columns(rows: Iterable[tuple[int, ...]], width: int) -> Iterator[Ints]:
    return iter(np.array(rows, np.int64).reshape(-1, width).T.copy())


def _matrix(rows: list[dict[int, int]], width: int) -> sparse.csr_matrix:
    ends = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.int64, ends[-1])
    values = np.fromiter((value for row in rows for value in row.values()), np.int8, ends[-1])
    matrix = sparse.csr_matrix((values, columns, ends), (len(rows), width))
    matrix.sum_duplicates()
    return matrix
