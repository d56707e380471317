"""Reads an offer's text once, into the forms that candidates and features use."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from catalog.attributes.specs import CACHED_OFFERS, is_measure
from catalog.text import STROKED_LETTERS
from catalog.words import fold, squash, words
from matcher.core.offer import PlainOffer
from matcher.core.word_rules import WordRules

# Enough for what identifies the product; the rest of a long description is sales talk.
DESCRIPTION_CHARACTERS = 600
MOST_CODES = 6

_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z\d]{2,}|\d{5,}")
_GLUED = re.compile(r"[a-z]{4,}(\d+[a-z]+)")
_OTHER_DIGIT = regex.compile(r"[\d--[0-9]]", regex.V1)
# Letters that no accent decomposes from, and other scripts' points and dashes.
_PLAIN = STROKED_LETTERS | str.maketrans("٫٬−–", ".,--")
_FEET = re.compile(r"(?<=\d)'(?![\w'])")
_REPEATED_PLUS = re.compile(r"\+{2,}")
_SIGN = re.compile(r"(?<![^\s(:=])([-+])(?=\d)")
_ASCII_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+|[<>]")
# Vowel signs and tone marks belong to their word, and a symbol can be all that tells two apart.
_TOKEN = regex.compile(
    r"\d+(?:\.\d+)?|(\p{Han}+)|[[\p{L}\p{M}]--\p{Han}]+|[\p{So}\p{Sm}--[+=|~×]]+", regex.V1
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}ー]*")
_IN_WORD = rf"[[\p{{L}}\p{{M}}\d]--[{_UNSPACED}]]"


@dataclass(frozen=True, slots=True)
class Reading:
    title: str
    description: str
    brand: str
    words: list[str]
    tokens: list[str]
    codes: list[str]  # those that admins name come first
    named_codes: frozenset[str]
    variant_tokens: frozenset[str]  # of the admins' variant words
    ruled_tokens: frozenset[str]  # those, and of the words that admins say stand for themselves

    @property
    def sorted_tokens(self) -> str:
        return " ".join(sorted(self.tokens))


def normalise(text: str) -> str:
    """As `fold`, with every script's digits as ASCII and a sign spelled as a word."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("™", "")).translate(_PLAIN)
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        text = _UNSPACED_RUN.sub(r" \g<0> ", text)
    text = _REPEATED_PLUS.sub(lambda signs: " plus" * len(signs[0]), _FEET.sub(" ft", text))
    return fold(_SIGN.sub(lambda sign: "plus " if sign[1] == "+" else "minus ", text))


def tokenise(normalised: str) -> list[str]:
    """Runs of letters and runs of digits, so that "ksl3130" and "KSL 3130" read alike."""
    if normalised.isascii():
        return _ASCII_TOKEN.findall(normalised)
    return [token for found in _TOKEN.finditer(normalised) for token in _segmented(found)]


def _segmented(found: regex.Match[str]) -> Iterator[str]:
    if found[1]:
        import rjieba  # its dictionary loads on import

        yield from rjieba.cut(found[1], False)
    else:
        yield found[0]


@lru_cache(maxsize=CACHED_OFFERS)
def is_code(word: str) -> bool:
    """Whether it has the shape of a model code. The catalog says whether it is one."""
    glued = _GLUED.fullmatch(word)  # "lacta90g"
    return bool(_CODE.fullmatch(word)) and not is_measure(glued[1] if glued else word)


def read(offer: PlainOffer) -> Reading:
    """The brand counts as a word of the title, where many sellers put it."""
    description = offer.description[:DESCRIPTION_CHARACTERS]
    return _read(offer.title, offer.brand, description, offer.word_rules)


@lru_cache(maxsize=CACHED_OFFERS)
def _read(title: str, brand: str, description: str, rules: WordRules) -> Reading:
    name, brand = normalise(title), brand and normalise(brand)
    if squash(brand) not in squash(name):
        name = f"{name} {brand}"
    name = respell(name, rules)
    name_words = words(name)
    named = [squash(code) for code in _phrases(rules.model_codes).findall(name)]
    codes = list(dict.fromkeys([*named, *filter(is_code, name_words)]))
    variants = _phrases(rules.variant_words).findall(name)
    literal = _phrases(tuple(old for old, new in rules.same_words if old == new)).findall(name)
    return Reading(
        title=name,
        description=description and respell(normalise(description), rules),
        brand=brand,
        words=name_words,
        tokens=tokenise(name),
        codes=codes[:MOST_CODES],
        named_codes=frozenset(named),
        variant_tokens=frozenset(tokenise(" ".join(variants))),
        ruled_tokens=frozenset(tokenise(" ".join([*variants, *literal]))),
    )


def respell(normalised: str, rules: WordRules) -> str:
    """Without the admins' sales talk, and with their spellings replaced."""
    if not rules.sales_talk and not rules.same_words:
        return normalised
    pattern, replacements = _replacements(rules)
    return pattern.sub(lambda found: replacements.get(_unspaced(found[0]), found[0]), normalised)


def _unspaced(phrase: str) -> str:
    return "".join(tokenise(phrase))


@lru_cache(maxsize=1024)
def _replacements(rules: WordRules) -> tuple[regex.Pattern[str], dict[str, str]]:
    pairs = [*((phrase, "") for phrase in rules.sales_talk), *rules.same_words]
    replacements = {_unspaced(normalise(old)): f" {normalise(new)} " for old, new in pairs}
    return _phrases(tuple(old for old, _ in pairs)), replacements


@lru_cache(maxsize=1024)
def _phrases(phrases: tuple[str, ...]) -> regex.Pattern[str]:
    """Finds any of them as whole words, however they are spaced, the longest first."""
    spelled = {
        r"[\s./-]*".join(map(regex.escape, tokenise(normalise(phrase)))) for phrase in phrases
    }
    choices = "|".join(sorted(spelled - {""}, key=lambda phrase: (-len(phrase), phrase)))
    starts, ends = rf"(?<!{_IN_WORD})|(?=[{_UNSPACED}])", rf"(?!{_IN_WORD})|(?<=[{_UNSPACED}])"
    return regex.compile(f"(?:{starts})(?:{choices or '(?!)'})(?:{ends})", regex.V1)
