"""Changing single words of the lists in one place, and leaving the others as they are."""

from collections.abc import Iterable

from django.db import transaction

from catalog.models import Category, Policy
from catalog.policies.services import LOCK, Author, clear_policies, set_policies
from catalog.policies.word_lists import WORD_LISTS, Entry, accumulate, word_key, write_lists
from jobs.locks import lock


@transaction.atomic
def edit_words(
    *,
    add: Iterable[Entry] = (),
    remove: Iterable[str] = (),
    category: Category | None,
    by: Author | None = None,
) -> bool:
    """An added word leaves the list that it was in. False if nothing changed."""
    lock(LOCK)
    stored = Policy.objects.filter(name__in=WORD_LISTS, category=category)
    entries = accumulate([dict(stored.values_list("name", "value"))])
    for word in remove:
        entries.pop(word_key(word), None)
    lists = write_lists((entries | {entry.key: entry for entry in add}).values())
    emptied = [name for name in WORD_LISTS if name not in lists]
    cleared = clear_policies(names=emptied, category=category, by=by)
    return bool(set_policies(values=lists, category=category, by=by) or cleared)
