"""The words that the active model learned, and the admins' words beside them."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog.models import Category
from catalog.policies.services import load_policies
from catalog.policies.word_lists import Entry, word_key
from catalog.text import searchable
from engines.versions.cache import opened
from engines.versions.files import CorruptModel
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version
from matcher import names
from matcher.core.word_rules import LearnedWord
from matcher.store.stored_models import Models


class ListedWord(NamedTuple):
    entry: Entry
    category: Category | None  # where it is set; None is the whole catalog

    def overrules(self, learned: LearnedWord) -> bool:
        """Whether it says something else of the same word."""
        meanings = word_key(self.entry.stands_for), word_key(learned.stands_for)
        return self.entry.policy != learned.kind or meanings[0] != meanings[1]


def learned_words(*, kind: str = "", search: str = "") -> list[LearnedWord] | None:
    """The most used first. None while there is no model that can be read."""
    if (version := active_version(names.DECISION_MODEL)) is None:
        return None
    try:
        learned = opened(_learned, version)
    except CorruptModel:
        return None
    return [
        each
        for each in learned
        if kind in ("", each.kind) and _mentions((each.word, each.stands_for), search)
    ]


def listed_words(
    category: Category | None, *, kind: str = "", search: str = ""
) -> dict[str, ListedWord]:
    """The admins' entries that hold in the category, by key and in its order."""
    policies = load_policies()
    places = policies.word_places(category.pk if category else None)
    categories = Category.with_retired.in_bulk(filter(None, places))
    holding = {
        key: ListedWord(entry, categories.get(place))
        for place in places
        for key, entry in policies.own_words(place).items()
    }
    return {
        key: each
        for key, each in sorted(holding.items())
        if kind in ("", each.entry.policy)
        and _mentions((each.entry.word, each.entry.stands_for), search)
    }


def _mentions(words: Iterable[str], search: str) -> bool:
    return not search or searchable(word_key(search)) in searchable(*words)


def _learned(version: ModelVersion) -> list[LearnedWord]:
    return Models(version).corpus.vocabulary.learned_words()
