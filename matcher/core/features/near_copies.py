"""Differences between two titles that have nearly all their tokens in common."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from matcher.core.text.reading import Reading, normalise, tokenise

LONGEST_CHECKED = 60
_WORD = re.compile(r"[^\W\d]+")
_FOR = ("for", "para")


def reordered(first: Reading, second: Reading) -> bool:
    """Whether two things have changed places, as in "110V to 220V", "milk chocolate" or "2x4".

    Moving one phrase elsewhere, as sellers do with a brand or a colour, is no such change.
    """
    shared = set(first.tokens) & set(second.tokens)
    one, other = ([t for t in each.tokens if t in shared] for each in (first, second))
    if one == other:
        return False
    if Counter(one) != Counter(other) or len(one) > LONGEST_CHECKED:
        return True
    moved = [at for at, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
    if len(moved) == 2 and (one[moved[0]].isalpha() == one[moved[1]].isalpha()):
        return True
    turned = {(b, a) for a, b in pairwise(other)} - set(pairwise(other))
    if any(a.isdigit() and b.isdigit() for a, b in turned.intersection(pairwise(one))):
        return True
    place = {word: at for at, word in enumerate(other)}
    places = [place[word] for word in one if one.count(word) == 1]
    in_codes = set(tokenise(" ".join(first.codes)))
    return any(
        other[pivot].isalpha()
        and other[pivot] not in in_codes
        and max(places[:at]) > pivot > min(places[at + 1 :])
        for at, pivot in enumerate(places[1:-1], start=1)
    )


def is_accessory(one: Reading, other: Reading) -> bool:
    """As "charger for Halo 9" is to "Halo 9"."""
    short, long = sorted((one.tokens, other.tokens), key=len)
    added = len(long) - len(short)
    return added > 1 and long[added - 1] in _FOR and set(long[added:]) == set(short)


def accents_differ(one: str, other: str) -> bool:
    """Leaving all accents out is a way of typing. Between titles that have some, each counts."""
    if one.isascii() or other.isascii():
        return False
    mine, theirs = _spellings(one), _spellings(other)
    return any(mine[word] != theirs[word] for word in mine.keys() & theirs.keys())


def _spellings(title: str) -> dict[str, str]:
    # Capitals do not say which of the Turkish i's they stand for.
    lowered = unicodedata.normalize("NFKC", title).replace("İ", "i").replace("ı", "i").casefold()
    return {normalise(word): word for word in _WORD.findall(lowered)}
