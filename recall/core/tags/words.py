"""Text as the words that could be tags, in Chinese, Portuguese and English."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from recall.core.tags.stop_words import LINKS, PURPOSES, STOP_WORDS, UNITS

LONGEST_NAME = 80
# A model code or a measure says less about what a thing is than a word does.
CODE_WEIGHT = 0.5
# A "case for phones" is a case, and much less a phone.
PURPOSE_WEIGHT = 0.6
# By the start of the tagger's code: names, nouns, verbal nouns, set phrases, abbreviations, places.
PARTS_OF_SPEECH = {"n": 1.0, "vn": 0.8, "an": 0.6, "l": 0.6, "i": 0.4, "j": 1.0, "s": 0.5, "x": 0.7}
VERB_OR_ADJECTIVE = 0.35

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W_{_HAN}]"
_TOKEN = re.compile(
    rf"([{_HAN}]+)|({_LETTER}+(?:(?:['’&]|(?<=\d)[.,](?=\d)){_LETTER}+)*\+*(?!\w)|{_LETTER}+)"
    r"|(\s-|-\s|[^\s-])"
)
_NUMBER = re.compile(r"[\d.,]+")
_COUNT = re.compile(r"[0-9]{1,2}")
_YEAR = re.compile(r"(19|20)\d\d")
_IGNORED = re.compile("[\u0300-\u036f]|['’]s$|['’]")
_POSSESSIVE = re.compile("['’]s$")
_HAS_HAN = re.compile(f"[{_HAN}]")
_MARKS = re.compile("[™®©]")
_CUT_SHORT = re.compile(r"(?<![\w'’])([A-Za-z]{2,3})(?:\.|-\w*\d)|\d-([A-Za-z]{2,3})(?!\w)")
_SHORT = re.compile(r"(?<![\w'’&])([A-Za-z]{2,3})(?![\w'’&])( +\d)?")
_BEFORE_ES = ("s", "x", "z", "h", "o", "r")
_INCHES = re.compile(r"(?<=\d)(?:[\"”″]|'')(?!\w)")
_PLURALS = (
    *(("s", ""), ("es", ""), ("ies", "y")),
    *(("oes", "ao"), ("aes", "ao"), ("ais", "al"), ("eis", "el"), ("ois", "ol"), ("ns", "m")),
)


class Term(NamedTuple):
    key: str
    label: str
    weight: float
    # For a phrase, the keys of its first and last word.
    parts: tuple[str, str] | None = None


def read_terms(text: str) -> Iterator[Term]:
    """The words that name something, and each two neighbours among them as a possible phrase."""
    previous: Term | None = None
    link, count, emphasis = "", "", 1.0
    for word in _words(text):
        if word is None:
            previous, link, emphasis = None, "", 1.0
        elif word.key in LINKS and previous and not link:
            link = word.key
        elif not word.weight:
            previous, link = None, ""
            emphasis = PURPOSE_WEIGHT if word.key in PURPOSES else emphasis
        else:
            word = word if emphasis == 1 else word._replace(weight=word.weight * emphasis)
            yield word
            if previous and previous.key != word.key:
                yield _phrase(previous, link, word)
            if count and word.key.isascii() and singulars(word.key):
                yield Term(f"{count} {word.key}", f"{count} {word.label}", CODE_WEIGHT)
            previous, link = word, ""
        count = word.key if word and _COUNT.fullmatch(word.key) else ""


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """The key of a whole name, such as a brand, so that it meets the same words in a title."""
    tokens = _TOKEN.findall(_plain(name[:LONGEST_NAME]))
    return _joined([han or _fold(word) for han, word, _ in tokens if han or word])


def fragments(text: str) -> set[str]:
    """The keys of short words that look like part of something else. Capitals mark an acronym."""
    found = {before or after for before, after in _CUT_SHORT.findall(text)}
    has_case = not (text.islower() or text.isupper())
    for word, number in _SHORT.findall(text):
        is_acronym = has_case and word.isupper()
        if not is_acronym and (has_case if len(word) == 2 else number):
            found.add(word)
    return {word.lower() for word in found}


def is_measure(key: str) -> bool:
    """As "12oz" and "4 bocas" are."""
    first = key.split(" ")[0]
    return bool(_COUNT.fullmatch(first)) or (
        first[0].isdigit() and first.lstrip("0123456789.") in UNITS
    )


def measures_meant(query: str) -> list[str]:
    """The keys that its bare numbers may stand for, as "32" does for "32in"."""
    numbers = (word.key for word in _words(query) if word and _NUMBER.fullmatch(word.key))
    return [number + unit for number in islice(numbers, 4) for unit in {*UNITS.values()}]


def is_year(key: str) -> bool:
    return bool(_YEAR.fullmatch(key))


def singulars(word: str) -> list[str]:
    """What the word would be if it were a plural. Only the catalog can tell whether it is."""
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss") or not word.isalpha():
        return []
    stems = (word.removesuffix(ending) + new for ending, new in _PLURALS if word.endswith(ending))
    # Only some endings take "es": "boxes" and "cores", but "james" is no plural of "jam".
    return [s for s in stems if len(s) >= 3 and (word != f"{s}es" or s.endswith(_BEFORE_ES))]


def plurals(word: str) -> list[str]:
    return [word.removesuffix(new) + ending for ending, new in _PLURALS if word.endswith(new)]


def _phrase(first: Term, link: str, last: Term) -> Term:
    middle = [link] if link else []
    return Term(
        _joined([first.key, *middle, last.key]),
        _joined([first.label, *middle, last.label]),
        min(first.weight, last.weight),
        (first.key, last.key),
    )


def _joined(words: list[str]) -> str:
    text = " ".join(words)
    return text.replace(" ", "") if not text.isascii() and _HAS_HAN.search(text) else text


def _plain(text: str) -> str:
    text = _INCHES.sub(" inch ", html.unescape(text))
    return text if text.isascii() else unicodedata.normalize("NFKC", _MARKS.sub(" ", text))


def _words(text: str) -> Iterator[Term | None]:
    """None stands for punctuation, which no phrase crosses."""
    tokens = _TOKEN.findall(_plain(text))
    after_number = False
    for place, (han, word, _) in enumerate(tokens):
        if han:
            yield from _chinese_words(han)
        elif not word or (after_number and _fold(word) in UNITS):
            yield None
            continue
        elif _NUMBER.fullmatch(word):
            unit = _fold(tokens[place + 1][1]) if place + 1 < len(tokens) else ""
            yield _word(word + UNITS.get(unit, ""))
        else:
            yield _word(word)
        after_number = word[:1].isdigit()


@lru_cache(maxsize=200_000)
def _word(word: str) -> Term:
    key = _fold(word)
    if is_year(key):
        weight = 1.0
    elif key in STOP_WORDS or _NUMBER.fullmatch(key) or not 1 < len(key) <= LONGEST_NAME // 2:
        weight = 0.0
    else:
        weight = CODE_WEIGHT if any(map(str.isdigit, key)) else 1.0
    return Term(key, _POSSESSIVE.sub("", word.lower()), weight)


def _fold(word: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold()).replace(",", ".")


def _chinese_words(text: str) -> Iterator[Term]:
    import rjieba  # its dictionary loads on import

    for word, part in rjieba.tag(text):
        weight = PARTS_OF_SPEECH.get(part) or PARTS_OF_SPEECH.get(part[0], 0.0)
        if part in ("v", "a", "b"):
            weight = VERB_OR_ADJECTIVE
        # One character is rarely a word of its own, unless it is a noun: 鞋, 茶.
        if len(word) == 1:
            weight = VERB_OR_ADJECTIVE if part == "n" else 0.0
        yield Term(word, word, weight)
