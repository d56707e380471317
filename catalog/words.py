"""Titles as words, the same way for every engine."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_MARKS = re.compile("[™®©]|(?<=[^\\W\\d])['’](?=[^\\W\\d])")
_THOUSANDS = re.compile(r"(?<![\w.,])([1-9]\d{0,2})[.,](\d00)(?![\d.,]|\s?[gm]hz|\s?k?g\b|\s?l\b)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_TRAILING_ZEROS = re.compile(r"(?<![\w.])(\d+)(?:\.0+|(\.\d*[1-9])0+)(?![\d.])")
_CHUNK = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")
_PART = re.compile(r"\d+(?:\.\d+)?|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_DECIMAL = re.compile(r"\d+\.\d+[a-z]*")
_JOINER = re.compile(r"[-/.]")
_DIGIT = re.compile(r"\d")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# "S21+", "C++" and "C#" are other things than "S21" and "C".
_PLUS = re.compile(r"(?<=[^\W_])\++(?![\w+])")
_SHARP = re.compile(r"(?<=\b[a-z])#(?!\w)")


def fold(text: str) -> str:
    """Lower case without accents, and with numbers spelled one way: "2,50" is "2.5"."""
    text = _MARKS.sub("", text)
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = _SHARP.sub(" sharp", _PLUS.sub(" plus", text.casefold()))
    text = _DECIMAL_COMMA.sub(".", _THOUSANDS.sub(r"\1\2", text))
    return _TRAILING_ZEROS.sub(lambda number: number[1] + (number[2] or ""), text)


def words(folded: str) -> list[str]:
    """Words, with model codes kept whole: "kx-th12/b" is one word and "player/changer" two."""
    found: list[str] = []
    for chunk in _CHUNK.findall(folded):
        if chunk.isalnum() or _DECIMAL.fullmatch(chunk):
            found.append(chunk)
        elif _DIGIT.search(chunk):
            found.append(_JOINER.sub("", chunk))
        else:
            found.extend(_JOINER.split(chunk))
    return found


def parts(folded: str) -> list[str]:
    """Runs of letters and runs of digits, so that "ksl3130" and "KSL 3130" read alike."""
    return _PART.findall(folded)


def squash(folded: str) -> str:
    """Letters and digits alone, in which a code is found however it was spaced."""
    return _NOT_ALPHANUMERIC.sub("", folded)


def title_words(title: str) -> list[str]:
    return words(fold(title))
