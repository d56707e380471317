"""Which scores a change of the admins' words puts out of date."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Left

from catalog.categories.paths import keys_within
from catalog.models import Category, Policy
from catalog.policies.word_lists import WORD_LISTS, Entry, accumulate
from catalog.products import membership
from common.bulk import BATCH_SIZE
from jobs.locks import lock
from matcher.core.text.reading import DESCRIPTION_CHARACTERS, normalise
from matcher.models import CatalogState, OfferState
from matcher.names import REVERTED

_SPACING = re.compile(r"[\s./+-]")


def expire_under_changed_words() -> bool:
    """Every offer under a changed list is scored again, as a word also counts through its other
    spellings. Only those that use a changed word need new candidates. False if no list changed.
    """
    stored = Policy.objects.filter(name__in=WORD_LISTS).order_by("category", "name")
    lists = [list(row) for row in stored.values_list("category", "value", "name")]
    titles_under = CatalogState.load().titles_under
    noted = word_lists_among(titles_under)
    old, new = _by_place(noted), _by_place(lists)
    changed = {place: found for place in {*old, *new} if (found := old[place] ^ new[place])}
    if not changed:
        return False
    states = _states_under(changed)
    reworded = _using(states, set().union(*changed.values()))
    with transaction.atomic():
        lock(membership.LOCK)
        states.update(revision=0)
        states.filter(pk__among=reworded).exclude(text_digest=REVERTED).update(text_digest="")
        others = [row for row in titles_under if row not in noted]
        CatalogState.note(titles_under=others + lists)
    return True


def word_lists_among(titles_under: list[list[Any]]) -> list[list[Any]]:
    """A word list's row names its policy, after the category and the value."""
    return [row for row in titles_under if len(row) == 3]


def _by_place(lists: Sequence[Sequence[Any]]) -> defaultdict[int | None, set[Entry]]:
    stored: defaultdict[int | None, dict[str, str]] = defaultdict(dict)
    for place, value, policy in lists:
        stored[place][policy] = value
    entries = {place: set(accumulate([values]).values()) for place, values in stored.items()}
    return defaultdict(set, entries)


def _states_under(places: Collection[int | None]) -> QuerySet[OfferState]:
    if None in places:
        return OfferState.objects.all()
    tops = Category.objects.filter(pk__among=places)
    return OfferState.objects.filter(
        offer__category__among={key for top in tops for key in keys_within(top)}
    )


def _using(states: QuerySet[OfferState], entries: set[Entry]) -> list[int]:
    words = {_bare(word) for each in entries for word in (each.word, each.stands_for)} - {""}
    description = Left("offer__description", DESCRIPTION_CHARACTERS)
    rows = states.values_list("pk", "offer__title", "offer__brand", "offer__mpn", description)
    texts = ((pk, _bare(" ".join(rest))) for pk, *rest in rows.iterator(BATCH_SIZE))
    return [pk for pk, text in texts if any(word in text for word in words)]


def _bare(text: str) -> str:
    """A form in which a phrase is found however it was spaced."""
    return _SPACING.sub("", normalise(text))
