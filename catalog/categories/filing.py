"""Where an offer goes once categories have been merged, retired or split."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from catalog.models import Category, SplitRule
from catalog.text import fold

_WORD = re.compile(r"\w+")


class Rule(NamedTuple):
    category: int
    part: int
    words: Sequence[str]


class Filing:
    """Asking it costs no query."""

    def __init__(self, successors: Mapping[int, int | None], rules: Iterable[Rule] = ()) -> None:
        self.successors = successors
        self._parts: dict[int, list[tuple[int, list[str]]]] = defaultdict(list)
        for rule in rules:
            self._parts[rule.category].append((rule.part, [_sought(word) for word in rule.words]))

    @classmethod
    def load(cls, *, with_rules: bool = True) -> Self:
        retired = Category.with_retired.filter(is_retired=True).order_by()
        return cls(dict(retired.values_list("pk", "parent")), load_rules() if with_rules else ())

    def current(self, category: int | None) -> int | None:
        """The category itself or, if it is retired, the one that took it in."""
        while category is not None and category in self.successors:
            category = self.successors[category]
        return category

    def place(self, category: int | None, title: str) -> int | None:
        """Where an offer with this title is filed when it is sent to this category."""
        # Each is asked once, because two categories can have been split towards each other.
        asked = set()
        while category is not None:
            if category in self._parts and category not in asked:
                asked.add(category)
                text = f" {spoken(title)} "
                parts = self._parts[category]
                matching = (part for part, words in parts if any(word in text for word in words))
                category = next(matching, category)
            elif category in self.successors:
                category = self.successors[category]
            else:
                break
        return category


def load_rules() -> list[Rule]:
    return [Rule(*row) for row in SplitRule.objects.values_list("category", "part", "words")]


def spoken(text: str) -> str:
    """The words alone, without case, accents or punctuation."""
    return " ".join(_WORD.findall(fold(text)))


def _sought(word: str) -> str:
    text = spoken(word)
    # Chinese and Japanese put no spaces around a word.
    if any(unicodedata.east_asian_width(letter) == "W" for letter in text):
        return text
    return f" {text}" if word.endswith("*") else f" {text} "
