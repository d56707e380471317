"""What admins say of words, and what a catalog has taught about them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class WordKind(StrEnum):
    SALES_TALK = "sales_talk"
    VARIANT = "variant_words"
    MODEL_CODE = "model_codes"
    SAME = "same_words"


@dataclass(frozen=True, slots=True)
class WordRules:
    """The admins' words for one category, as typed. Each may be a phrase. They outrank what
    was learned.
    """

    sales_talk: tuple[str, ...] = ()
    variant_words: tuple[str, ...] = ()
    model_codes: tuple[str, ...] = ()
    same_words: tuple[tuple[str, str], ...] = ()  # a spelling, and the word that it stands for


class LearnedWord(NamedTuple):
    word: str
    kind: WordKind
    offers: int  # how many use it
    stands_for: str = ""  # of an abbreviation or a misspelling
