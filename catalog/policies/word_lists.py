"""The policies that list words: how they are written, and how they add up down the tree."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex
from django.utils.translation import gettext

from catalog import limits
from catalog.text import STROKED_LETTERS, UNSTORABLE, fold, has_control_character, one_line, quoted
from common.errors import Refused

SALES_TALK, SAME_WORDS = "sales_talk", "same_words"
MODEL_CODES, VARIANT_WORDS = "model_codes", "variant_words"
# Of two lists in one place that have the same word, the later holds: it merges less.
WORD_LISTS = (SALES_TALK, SAME_WORDS, MODEL_CODES, VARIANT_WORDS)
NONE = "none"

# A symbol, such as a star or an emoji, can be all that tells two variants apart.
_READABLE = regex.compile(r"[\p{L}\p{N}\p{So}]")
_SEPARATOR = regex.compile(r"[,;，；、،\r\n]")


class BadWords(Refused):
    """Says which entry of a list is wrong, in the reader's language."""


class Entry(NamedTuple):
    """What an admin says of one word."""

    policy: str
    word: str
    stands_for: str = ""

    @property
    def key(self) -> str:
        return word_key(self.word)

    @property
    def written(self) -> str:
        return f"{self.word}={self.stands_for}" if self.stands_for else self.word

    @property
    def is_itself(self) -> bool:
        """`bar=bar` says that the word is no other word's spelling."""
        return word_key(self.stands_for) == self.key

    @classmethod
    def read(cls, policy: str, written: str) -> "Entry":
        word, _, stands_for = written.partition("=")
        return cls(policy, word, stands_for)


Entries = dict[str, Entry]  # by key


def word_key(word: str) -> str:
    """Case, accents and spacing do not make another word."""
    return fold(one_line(word)).translate(STROKED_LETTERS)


@lru_cache(maxsize=1024)  # every reading of the policies parses them all
def parse_list(policy: str, text: str) -> tuple[str, ...]:
    """The list's entries as they are written, each once."""
    entries: Entries = {}
    for part in filter(str.strip, [] if text == NONE else _SEPARATOR.split(text)):
        entry = _parse_entry(policy, part)
        first = entries.setdefault(entry.key, entry)
        if word_key(first.stands_for) != word_key(entry.stands_for):
            raise BadWords(
                gettext("%(word)s cannot stand for both %(one)s and %(other)s.")
                % {
                    "word": quoted(entry.word),
                    "one": quoted(first.stands_for),
                    "other": quoted(entry.stands_for),
                }
            )
    if len(entries) > limits.LISTED_WORDS:
        raise BadWords(
            gettext("%(policy)s may have at most %(most)s entries in one place, not %(count)s.")
            % {"policy": policy, "most": limits.LISTED_WORDS, "count": len(entries)}
        )
    return tuple(entry.written for entry in entries.values())


def parse_entries(policy: str, text: str) -> list[Entry]:
    return [Entry.read(policy, written) for written in parse_list(policy, text)]


def accumulate(places: Iterable[Mapping[str, str]]) -> Entries:
    """The entries of these places' stored policies. For each word, the last place's holds."""
    return {
        entry.key: entry
        for stored in places
        for policy in WORD_LISTS
        for entry in read_list(policy, stored.get(policy, NONE))
    }


def read_list(policy: str, stored: str) -> list[Entry]:
    """A list that was checked when it was stored."""
    return [] if stored in ("", NONE) else [Entry.read(policy, each) for each in stored.split(",")]


def write_lists(entries: Iterable[Entry]) -> dict[str, str]:
    """The policies that hold these entries, as they are stored."""
    lists: dict[str, list[str]] = {}
    for entry in entries:
        lists.setdefault(entry.policy, []).append(entry.written)
    return {policy: ",".join(written) for policy, written in lists.items()}


def with_entries(stored: Mapping[str, str], entries: Iterable[Entry]) -> dict[str, str]:
    """One place's policies, with these entries instead of its lists."""
    others = {name: value for name, value in stored.items() if name not in WORD_LISTS}
    return others | write_lists(entries)


def _parse_entry(policy: str, text: str) -> Entry:
    sides = text.split("=")
    if policy == SAME_WORDS and (len(sides) != 2 or not all(map(str.strip, sides))):
        raise BadWords(
            gettext("Write a spelling and its word, as in choc=chocolate, not %(entry)s.")
            % {"entry": quoted(text.strip())}
        )
    if policy != SAME_WORDS and len(sides) > 1:
        raise BadWords(
            gettext("%(entry)s is a pair. Only other spellings are pairs.")
            % {"entry": quoted(text.strip())}
        )
    return Entry(policy, *map(_parse_word, sides))


def _parse_word(text: str) -> str:
    word = one_line(text)
    named = {"word": quoted(word), "most": limits.WORD_LENGTH}
    if len(word) > limits.WORD_LENGTH:
        raise BadWords(
            gettext("%(word)s has more than %(most)s characters. Put commas between the words.")
            % named
        )
    if has_control_character(word) or UNSTORABLE.search(word) or not _READABLE.search(word):
        raise BadWords(gettext("%(word)s is no word to look for.") % named)
    # Left alone in its list, it would be read as the empty list.
    return word.capitalize() if word == NONE else word
