"""Setting policies, and reading them as they are inherited down the category tree."""

import getpass
import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from django.db import transaction

from catalog import topics
from catalog.categories.paths import find_category
from catalog.models import Category, Policy, PolicyChange
from catalog.policies.definitions import DEFINITIONS, definition_of, format_value
from catalog.policies.record_lists import ATTRIBUTE_LISTS, entry_key
from catalog.policies.word_lists import (
    WORD_LISTS,
    Entries,
    Entry,
    accumulate,
    word_key,
    write_lists,
)
from common.errors import Refused
from jobs import outbox
from jobs.locks import lock

LOCK = "catalog.policies"


class Author(NamedTuple):
    """Who changes a policy, and from where."""

    name: str
    origin: PolicyChange.Origin


class Setting(NamedTuple):
    """A policy as it is set in one place. No category means the whole catalog."""

    name: str
    category: Category | None
    value: str
    is_default: bool


class PolicyBook:
    """All policies at one moment. Asking it costs no query."""

    def __init__(
        self, *, values: Mapping[tuple[str, int | None], Any], parents: Mapping[int, int | None]
    ) -> None:
        self._values = values
        self._parents = parents
        # What is merely set to its default for the whole catalog changes nothing.
        effective = {(name, None): each.default for name, each in DEFINITIONS.items()} | {**values}
        entries = sorted(
            (name, place or 0, format_value(value))
            for (name, place), value in effective.items()
            if DEFINITIONS[name].bears_on_matching
        )
        self.fingerprint = hashlib.sha256(json.dumps(entries).encode()).hexdigest()

    def value(self, name: str, category_id: int | None = None) -> Any:
        """The value set nearest above the category, or else the default."""
        return self._values.get((name, self.source(name, category_id)), DEFINITIONS[name].default)

    @property
    def places(self) -> set[int | None]:
        """The whole catalog, and the categories that set something."""
        return {None, *(place for _, place in self._values)}

    def overridden(self, written: Mapping[str, str]) -> "PolicyBook":
        """As if these values were set for the whole catalog, and no category set its own."""
        values = dict(self._values)
        for name, text in written.items():
            definition = definition_of(name)
            values = {key: value for key, value in values.items() if key[0] != definition.name}
            values[definition.name, None] = definition.parse(text)
        return PolicyBook(values=values, parents=self._parents)

    def source(self, name: str, category_id: int | None) -> int | None:
        """The category whose setting holds here; None for the whole catalog's."""
        while category_id is not None and (name, category_id) not in self._values:
            category_id = self._parents.get(category_id)
        return category_id

    def word_places(self, category_id: int | None) -> tuple[int | None, ...]:
        """The places whose word lists hold in the category, from the top down."""
        return self.places_with(WORD_LISTS, category_id)

    def places_with(
        self, names: Collection[str], category_id: int | None
    ) -> tuple[int | None, ...]:
        """The places that fill any of these lists for the category, from the top down."""
        lineage = [category_id]
        while category_id is not None:
            lineage.append(category_id := self._parents.get(category_id))
        return tuple(
            place
            for place in reversed(lineage)
            if any(self._values.get((name, place)) for name in names)
        )

    def own_list(self, name: str, place: int | None) -> tuple[str, ...]:
        return tuple(self._values.get((name, place), ()))

    def own_words(self, place: int | None) -> Entries:
        return accumulate([self._word_lists(place)])

    def words(self, category_id: int | None) -> Entries:
        """Unlike other policies, word lists add up. For each word, the nearest entry holds."""
        return accumulate(map(self._word_lists, self.word_places(category_id)))

    def _word_lists(self, place: int | None) -> dict[str, str]:
        return {name: format_value(self._values.get((name, place), ())) for name in WORD_LISTS}


def load_policies() -> PolicyBook:
    return policies_if_set({}, category=None)


def policies_if_set(written: Mapping[str, str], *, category: Category | None) -> PolicyBook:
    """As they would be with these values set in one place. An empty value clears the policy."""
    stored = Policy.objects.filter(name__in=DEFINITIONS).values_list("name", "category_id", "value")
    texts: dict[tuple[str, int | None], str] = {(name, place): text for name, place, text in stored}
    texts |= {(name, category.pk if category else None): text for name, text in written.items()}
    values = {key: DEFINITIONS[key[0]].parse(text) for key, text in texts.items() if text}
    by_category = any(place is not None for _, place in values)
    parents = dict(Category.with_retired.values_list("pk", "parent_id")) if by_category else {}
    return PolicyBook(values=values, parents=parents)


def whole_catalog_value(name: str) -> Any:
    """One policy in one small query, for code that runs with every decision."""
    text = Policy.objects.filter(name=name, category=None).values_list("value", flat=True).first()
    return DEFINITIONS[name].default if text is None else DEFINITIONS[name].parse(text)


def list_settings() -> list[Setting]:
    """Every policy for the whole catalog, followed by what categories set for themselves."""
    stored = Policy.objects.filter(name__in=DEFINITIONS).select_related("category")
    settings = {
        ("", name): Setting(name, None, format_value(definition.default), is_default=True)
        for name, definition in DEFINITIONS.items()
    }
    for policy in stored.order_by("category__path", "name"):
        place = policy.category.path if policy.category else ""
        settings[place, policy.name] = Setting(
            policy.name, policy.category, policy.value, is_default=False
        )
    return list(settings.values())


@transaction.atomic
def set_policies(
    *, values: Mapping[str, str], category: Category | str | None = None, by: Author | None = None
) -> list[str]:
    """Set policies from their written values, all or none. Returns the names that changed.

    Without an author, the change is recorded as the command line's.
    """
    wanted = {}
    for name, text in values.items():
        definition = definition_of(name)
        if definition.whole_catalog_only and category is not None:
            raise Refused(f"{definition.name} is set for the whole catalog, not for a category.")
        wanted[definition.name] = format_value(definition.parse(text))
    lock(LOCK)
    place = _place(category)
    current = dict(Policy.objects.filter(category=place).values_list("name", "value"))
    changed = [name for name, value in wanted.items() if current.get(name) != value]
    for name in changed:
        Policy.objects.update_or_create(name=name, category=place, defaults={"value": wanted[name]})
        _record(name, place, before=current.get(name, ""), after=wanted[name], by=by)
    return changed


@transaction.atomic
def clear_policies(
    *, names: Iterable[str], category: Category | str | None = None, by: Author | None = None
) -> list[str]:
    """Go back to the inherited values, or the defaults. Returns the names that had been set."""
    wanted = [definition_of(name).name for name in names]
    lock(LOCK)
    place = _place(category)
    overrides = Policy.objects.filter(name__in=wanted, category=place)
    cleared = dict(overrides.values_list("name", "value"))
    overrides.delete()
    for name, value in cleared.items():
        _record(name, place, before=value, after="", by=by)
    return list(cleared)


@transaction.atomic
def edit_words(
    *,
    add: Iterable[Entry] = (),
    remove: Iterable[str] = (),
    category: Category | None,
    by: Author | None = None,
) -> bool:
    """Change single words of one place's lists. An added word leaves the list that it was in.

    False if nothing changed.
    """
    lock(LOCK)
    stored = Policy.objects.filter(name__in=WORD_LISTS, category=category)
    entries = accumulate([dict(stored.values_list("name", "value"))])
    for word in remove:
        entries.pop(word_key(word), None)
    lists = write_lists((entries | {entry.key: entry for entry in add}).values())
    emptied = [name for name in WORD_LISTS if name not in lists]
    cleared = clear_policies(names=emptied, category=category, by=by)
    return bool(set_policies(values=lists, category=category, by=by) or cleared)


@transaction.atomic
def edit_attribute(
    *, name: str, entries: Mapping[str, str], category: Category | None, by: Author | None = None
) -> bool:
    """Replace what one place's lists say of a name with these entries, by policy."""
    lock(LOCK)
    book, values = load_policies(), {}
    for policy in ATTRIBUTE_LISTS:
        own = book.own_list(policy, category.pk if category else None)
        kept = [entry for entry in own if entry_key(entry) != name]
        values[policy] = ",".join(filter(None, [*kept, entries.get(policy)]))
    emptied = [policy for policy, value in values.items() if not value]
    filled = {policy: value for policy, value in values.items() if value}
    cleared = clear_policies(names=emptied, category=category, by=by)
    return bool(set_policies(values=filled, category=category, by=by) or cleared)


def _record(
    name: str, place: Category | None, *, before: str, after: str, by: Author | None
) -> None:
    author, origin = by or command_line()
    PolicyChange.objects.create(
        name=name, category=place, before=before, after=after, author=author, origin=origin
    )
    outbox.publish(topics.POLICY_CHANGED, {"name": name, "category_id": place and place.pk})


def command_line() -> Author:
    return Author(_system_account(), PolicyChange.Origin.COMMAND)


def _system_account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a bare number.
        return ""


def _place(category: Category | str | None) -> Category | None:
    return find_category(category) if isinstance(category, str) else category
