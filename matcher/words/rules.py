"""The admins' word lists, in the form that the algorithms take."""

from collections.abc import Iterable

from catalog.policies import word_lists
from catalog.policies.services import PolicyBook
from catalog.policies.word_lists import Entries, Entry, word_key
from matcher.core.word_rules import WordRules


class RuleBook:
    """Categories that have the same lists above them share one `WordRules`."""

    def __init__(self, policies: PolicyBook) -> None:
        self._policies = policies
        self._by_category: dict[int | None, WordRules] = {}
        self._by_places: dict[tuple[int | None, ...], WordRules] = {}

    def __getitem__(self, category_id: int | None) -> WordRules:
        if category_id not in self._by_category:
            places = self._policies.word_places(category_id)
            if places not in self._by_places:
                self._by_places[places] = _rules(self._policies.words(category_id))
            self._by_category[category_id] = self._by_places[places]
        return self._by_category[category_id]


def _rules(entries: Entries) -> WordRules:
    def listed(policy: str) -> Iterable[Entry]:
        return (entry for _, entry in sorted(entries.items()) if entry.policy == policy)

    return WordRules(
        sales_talk=tuple(entry.word for entry in listed(word_lists.SALES_TALK)),
        variant_words=tuple(entry.word for entry in listed(word_lists.VARIANT_WORDS)),
        model_codes=tuple(entry.word for entry in listed(word_lists.MODEL_CODES)),
        same_words=tuple(
            (entry.word, _meaning(entry, entries)) for entry in listed(word_lists.SAME_WORDS)
        ),
    )


def _meaning(entry: Entry, entries: Entries) -> str:
    """The end of a chain of spellings. Those that go round in a circle agree on one of them."""
    chain = {entry.key: entry}
    while (further := entries.get(word_key(entry.stands_for))) and further.stands_for:
        if further.key in chain:
            keys = list(chain)
            return chain[min(keys[keys.index(further.key) :])].word
        entry = chain[further.key] = further
    return entry.stands_for
