"""Which words of one text the other lacks, for marking them on a page."""

import re
from dataclasses import dataclass

from catalog.words import fold, parts

_WORD = re.compile(r"[^\W_]+(?:(?:(?<=\d)[.,](?=\d)|['’])[^\W_]+)*(?:\+\+|[+#](?!\w))?")
# A sign that ends a word is part of it: "S21+" is "S21 Plus" and not "S21".
_SIGNS = str.maketrans({"+": "plus", "#": "sharp"})
# A code is spaced and hyphenated freely: "WH-1000 XM4" is five runs of letters or digits.
LONGEST_CODE = 6


@dataclass(frozen=True)
class Span:
    text: str
    differs: bool


def mark_differences(text: str, other: str) -> list[Span]:
    """The whole text, in spans. Case, accents, order and spacing are no difference."""
    words = list(_WORD.finditer(text))
    shared = _shared_positions([word[0] for word in words], other)
    edges = [0]
    for position, word in enumerate(words):
        if position in shared:
            continue
        if position > 0 and position - 1 not in shared:
            edges[-1] = word.end()
        else:
            edges += [word.start(), word.end()]
    # The stretches between edges are shared and differing in turn.
    stretches = enumerate(zip(edges, [*edges[1:], len(text)], strict=True))
    return [Span(text[start:end], turn % 2 == 1) for turn, (start, end) in stretches if start < end]


def _shared_positions(words: list[str], other: str) -> set[int]:
    other_parts = [part for word in _WORD.findall(other) for part in _parts(word)]
    spellings = {_spell(other_parts[start:end]) for start, end in _windows(len(other_parts))}
    word_parts = [_parts(word) for word in words]
    shared: set[int] = set()
    for start, end in _windows(len(words)):
        if _spell([part for word in word_parts[start:end] for part in word]) in spellings:
            shared.update(range(start, end))
    other_words = {fold(word) for word in _WORD.findall(other)}
    return shared | {position for position, word in enumerate(words) if fold(word) in other_words}


def _parts(word: str) -> list[str]:
    stem = word.rstrip("+#")
    *first, last = parts(fold(stem)) or [""]
    return [*first, last + word[len(stem) :].translate(_SIGNS)]


def _spell(runs: list[str]) -> str:
    """Joined without spaces, except between numbers: "1 2" is not "12"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(runs))


def _windows(length: int) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start in range(length)
        for end in range(start + 1, min(start + LONGEST_CODE, length) + 1)
    ]
