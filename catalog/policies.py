"""Setting policies, and reading them as they are inherited down the category tree."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db import transaction

from catalog import topics
from catalog.categories import find_category
from catalog.models import Category, Policy
from catalog.policy_definitions import AUTO, DEFINITIONS, Definition, definition_of, format_value
from jobs import outbox
from jobs.errors import Refused
from jobs.locks import lock

__all__ = [
    "AUTO",
    "DEFINITIONS",
    "Definition",
    "PolicyBook",
    "Setting",
    "clear_policies",
    "format_value",
    "list_settings",
    "load_policies",
    "set_policies",
]

_LOCK = "catalog.policies"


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


def load_policies() -> PolicyBook:
    stored = Policy.objects.filter(name__in=DEFINITIONS).values_list("name", "category_id", "value")
    values: dict[tuple[str, int | None], Any] = {
        (name, place): DEFINITIONS[name].parse(text) for name, place, text in stored
    }
    by_category = any(place is not None for _, place in values)
    parents = dict(Category.objects.values_list("pk", "parent_id")) if by_category else {}
    return PolicyBook(values=values, parents=parents)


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
def set_policies(*, values: Mapping[str, str], category: Category | str | None = None) -> list[str]:
    """Set policies from their written values, all or none. Returns the names that changed."""
    wanted = {}
    for name, text in values.items():
        definition = definition_of(name)
        if definition.whole_catalog_only and category is not None:
            raise Refused(f"{definition.name} is set for the whole catalog, not for a category.")
        wanted[definition.name] = format_value(definition.parse(text))
    lock(_LOCK)
    place = _place(category)
    current = dict(Policy.objects.filter(category=place).values_list("name", "value"))
    changed = [name for name, value in wanted.items() if current.get(name) != value]
    for name in changed:
        Policy.objects.update_or_create(name=name, category=place, defaults={"value": wanted[name]})
        outbox.publish(topics.POLICY_CHANGED, {"name": name})
    return changed


@transaction.atomic
def clear_policies(*, names: Iterable[str], category: Category | str | None = None) -> list[str]:
    """Go back to the inherited values, or the defaults. Returns the names that had been set."""
    wanted = [definition_of(name).name for name in names]
    lock(_LOCK)
    overrides = Policy.objects.filter(name__in=wanted, category=_place(category))
    cleared = list(overrides.values_list("name", flat=True))
    overrides.delete()
    for name in cleared:
        outbox.publish(topics.POLICY_CHANGED, {"name": name})
    return cleared


def _place(category: Category | str | None) -> Category | None:
    return find_category(category) if isinstance(category, str) else category
