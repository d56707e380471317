"""Compares the model codes of two offers, however each seller spaced, cut or extended them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from operator import contains
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from catalog.attributes.specs import is_measure
from catalog.words import squash
from common.arrays import Flags, Floats, Ints
from engines.encoders.core.bags import ragged_rows
from matcher.core.features.alignment import join
from matcher.core.offer import Features, PlainOffer
from matcher.core.text.corpus import Corpus
from matcher.core.text.identifiers import part_number
from matcher.core.text.reading import MOST_CODES, Reading, is_code
from matcher.core.text.terms import codes_of, maxima_by

FULL_LENGTH = 7
# A code this long is not found inside other words by chance.
UNMISTAKABLE = 6
NEAR_RATIO = 70
# The weight from which a code is long and rare enough to name one model.
SPECIFIC_CODE = 0.5
STANDARD_WEIGHT = 0.3
_AMOUNT = re.compile(r"\d{1,4}[a-z]+")  # in a unit that nobody listed, perhaps
_NOT_A_DIGIT = re.compile(r"\D")


def model_codes(readings: Sequence[Reading], corpus: Corpus) -> list[list[str]]:
    """Each offer's codes in order. "KSL 3130" is one too, where others write "KSL3130"."""
    spaced = [
        [
            (a, b)
            for a, b in pairwise(each.words)
            if a.isalpha() and b[0].isdigit() and is_code(a + b) and not is_measure(b)
        ]
        for each in readings
    ]
    joined = sorted({a + b for found in spaced for a, b in found})
    known = {code for code, seen in zip(joined, corpus.codes.uses(joined), strict=False) if seen}

    def in_order(reading: Reading, found: list[tuple[str, str]]) -> list[str]:
        places = {a + b: reading.words.index(b) - 0.5 for a, b in found if a + b in known}
        if not places:
            return reading.codes
        for code in reading.codes:
            places[code] = -1 if code in reading.named_codes else reading.words.index(code)
        return sorted(places, key=places.__getitem__)[:MOST_CODES]

    return [in_order(*each) for each in zip(readings, spaced, strict=True)]


def model_keys(readings: Sequence[Reading], codes: list[list[str]], corpus: Corpus) -> list[str]:
    """Each offer's first code that can name a model, if it has one."""
    standards = corpus.vocabulary.standards

    def naming(reading: Reading, own: list[str]) -> Iterator[str]:
        for code in own:
            if code in reading.named_codes or not (code in standards or code.isdigit()):
                yield code

    return [next(naming(*each), "") for each in zip(readings, codes, strict=True)]


def _searchable(text: str, tokens: list[str]) -> str:
    """Long codes are found in the squashed text, and short ones only as whole tokens."""
    spans = (
        "".join(tokens[at : at + size])
        for at, (a, b) in enumerate(pairwise(tokens))
        if a[0].isdigit() or b[0].isdigit()
        for size in (2, 3, 4)
    )
    return " ".join([squash(text), *tokens, *spans, ""])


def _contain(texts: NDArray[Any], needles: NDArray[Any]) -> Flags:
    return np.fromiter(map(contains, texts.tolist(), needles.tolist()), bool, len(texts))


class ModelCodes:
    def __init__(
        self, offers: Sequence[PlainOffer], readings: Sequence[Reading], corpus: Corpus
    ) -> None:
        own = model_codes(readings, corpus)
        keys = model_keys(readings, own, corpus)
        flat = list(chain.from_iterable(own))
        numbers = [part_number(offer) for offer in offers]
        self._starts = np.cumsum([0, *map(len, own)])
        self._codes = np.array(flat, object)
        self._needles = np.array([c if len(c) >= UNMISTAKABLE else f" {c} " for c in flat], object)
        self._digits = codes_of([_NOT_A_DIGIT.sub("", code) for code in flat])
        self._is_key = np.array([c == k for cs, k in zip(own, keys, strict=True) for c in cs], bool)
        named = [c in r.named_codes for cs, r in zip(own, readings, strict=True) for c in cs]
        # A code that is short, or that half a department carries, may name a standard.
        weights = corpus.codes.weights(flat)[: len(flat)] ** 2 * [
            min(len(code) / FULL_LENGTH, 1)
            * STANDARD_WEIGHT
            ** bool(code in corpus.vocabulary.standards or _AMOUNT.fullmatch(code))
            for code in flat
        ]
        self._weights = np.where(named, 1, weights)
        self._keys = codes_of(keys)
        self._titles = np.array([_searchable(r.title, r.tokens) for r in readings], object)
        self._numbers = np.array(numbers, object)
        self._numbered = self._numbers != ""
        self._descriptions = np.array([squash(each.description) for each in readings], object)
        self._described = self._descriptions != ""

    def compare(self, left: Ints, right: Ints) -> Features:
        count = len(left)
        (pairs, one, one_found, one_described), (others, other, other_found, other_described) = (
            self._find(*ends) for ends in ((left, right), (right, left))
        )
        a, b = join(pairs, others)
        at, first, second = pairs[a], self._codes[one[a]], self._codes[other[b]]
        weights = np.minimum(self._weights[one[a]], self._weights[other[b]])
        equal = first == second
        # One of the two is found in the other's title: the rest is the code's extension.
        extends = one_found[a] ^ other_found[b]
        cut = first[extends], second[extends]
        extends[extends] = _contain(*cut) | _contain(*cut[::-1])
        spare = [
            ~found & ~described & (np.bincount(index[extends], minlength=len(found)) == 0)
            for found, described, index in (
                (one_found, one_described, a),
                (other_found, other_described, b),
            )
        ]
        rivals = spare[0][a] & spare[1][b]
        alike = np.zeros(len(at), bool)
        alike[rivals] = (
            process.cpdist(first[rivals], second[rivals], scorer=fuzz.ratio) >= NEAR_RATIO
        )
        # Other letters are often a spelling of colour or region; other digits are another model.
        same_digits = self._digits[one[a]] == self._digits[other[b]]
        both, owners = np.r_[one, other], np.r_[pairs, others]
        found = np.r_[one_found, other_found]

        def strongest(among: Flags) -> Floats:
            return maxima_by(owners[among], self._weights[both[among]], count)

        keys_found = np.bincount(owners, found & self._is_key[both], count)
        keyed = (self._keys[left] > 0) & (self._keys[right] > 0)
        # A part number is an identifier, so it is compared with the other's text only.
        numbered = np.zeros(count, bool)
        for offers, partners in (left, right), (right, left):
            rows = np.flatnonzero(self._numbered[offers])
            numbered[rows] |= _contain(self._titles[partners[rows]], self._numbers[offers[rows]])
        return {
            "code_equal": maxima_by(at, weights * equal, count),
            "code_found": np.maximum(strongest(found), numbered),
            "code_described": strongest(np.r_[one_described, other_described]),
            "code_extended": maxima_by(at, weights * extends, count),
            "code_near": maxima_by(at, weights * (alike & same_digits), count),
            "code_variant": maxima_by(at, weights * (alike & ~same_digits), count),
            "code_conflict": maxima_by(at, weights * rivals, count),
            "code_missing": strongest(np.concatenate(spare)),
            "keys_stated": np.add(self._keys[left] > 0, self._keys[right] > 0, dtype=int),
            "key_equal": keyed & (keys_found == 2),
            "key_found": keys_found > 0,
            "key_conflict": keyed & (keys_found == 0),
        }

    def _find(self, offers: Ints, partners: Ints) -> tuple[Ints, Ints, Flags, Flags]:
        pairs, codes = ragged_rows(self._starts, offers)
        found = _contain(self._titles[partners[pairs]], self._needles[codes])
        described = ~found & self._described[partners[pairs]]
        texts = self._descriptions[partners[pairs[described]]]
        described[described] = _contain(texts, self._codes[codes[described]])
        return pairs, codes, found, described
