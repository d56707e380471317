"""What describes a shop platform's export."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from feeds.reading.fields import IGNORE, Vocabulary, vocabulary
from feeds.reading.platforms.parents import with_parents
from feeds.reading.platforms.products import Arranged, Products, Rows


class Platform(NamedTuple):
    format: str
    # Given the keys of the headings.
    recognises: Callable[[set[str]], bool]
    # The headings that it uses in its own way. Any other means what it means in every file.
    headings: Vocabulary
    # How the keys of the shop's own settings begin. Those columns are left out.
    settings: str
    # The field that each of its own names in capitals is worked into.
    worked_into: Mapping[str, str] = MappingProxyType({})
    # Rewrites a row's values in the usual way of writing them.
    tidy: Callable[[dict[str, str]], None] = lambda values: None
    arrange: Callable[[Rows, Products], Arranged] = with_parents
    # Why a file of this kind cannot give whole offers, if it cannot.
    only_updates: str = ""

    def claim(self, key: str, stem: str) -> tuple[str, int] | None:
        """`stem` is the key without a note in brackets."""
        own = self.headings.get(key) or self.headings.get(stem)
        return own or ((IGNORE, 0) if re.match(self.settings, key) else None)


def own(headings: dict[str, str]) -> Vocabulary:
    """For each name, its headings in order of precedence. They outrank the usual ones."""
    return vocabulary(headings, first_rank=-100)


def code_in(values: Mapping[str, str], name: str) -> str:
    """A number that stands for a choice. Some programs save 2 as 2.0."""
    return re.sub(r"(?<=[0-9])[.,]0+$", "", values.get(name, "").lower())


def any_of(telling: str) -> Callable[[set[str]], bool]:
    return lambda keys: not keys.isdisjoint(telling.split())
