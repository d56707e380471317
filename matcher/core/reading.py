"""Reads a listing's text once, into the forms that candidates and features use."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from encoders.core.text import fold, parts, squash, words
from matcher.core.listing import Listing
from matcher.core.specs import CACHED_OFFERS, is_measure

# Enough for what identifies the goods; the rest of a long description is sales talk.
DESCRIPTION_CHARACTERS = 600
MOST_CODES = 6

_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z\d]{4,}|\d{5,}")
_NUMBER_AND_WORD = re.compile(r"\d{1,4}(?:[a-z]{4,}|st|nd|rd|th|bit|p|hz|mp)")
_NO_BRAND = {
    "generic",
    "generico",
    "generica",
    "unbranded",
    "semmarca",
    "nobrand",
    "na",
    "none",
    "other",
    "outros",
}


@dataclass(frozen=True, slots=True)
class Reading:
    title: str
    description: str
    brand: str
    words: list[str]
    parts: list[str]
    codes: list[str]

    @property
    def designations(self) -> list[str]:
        """Each number with the run before it, as in "galaxy s 8" or "ksl 3130": how
        models are named.
        """
        return [f"{before} {run}" for before, run in pairwise(self.parts) if run[0].isdigit()]


@lru_cache(maxsize=CACHED_OFFERS)
def is_code(word: str) -> bool:
    return (
        bool(_CODE.fullmatch(word))
        and not is_measure(word)
        and not _NUMBER_AND_WORD.fullmatch(word)
    )


def read(listing: Listing) -> Reading:
    """The brand and the maker's part number count as words of the title, where many
    sellers put them.
    """
    return _read(
        listing.title, listing.brand, listing.mpn, listing.description[:DESCRIPTION_CHARACTERS]
    )


@lru_cache(maxsize=CACHED_OFFERS)
def _read(title: str, brand: str, mpn: str, description: str) -> Reading:
    title, brand, mpn = fold(title), brand and fold(brand), mpn and fold(mpn)
    if squash(brand) in _NO_BRAND:
        brand = ""
    squashed = squash(title)
    name = " ".join(extra for extra in (brand, mpn) if squash(extra) not in squashed)
    name = f"{title} {name}" if name else title
    name_words = words(name)
    codes = [word for word in dict.fromkeys([squash(mpn), *name_words]) if is_code(word)]
    return Reading(
        name, description and fold(description), brand, name_words, parts(name), codes[:MOST_CODES]
    )
