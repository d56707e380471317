"""The policies as they stand in one place: the whole catalog, or a category."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby

from django.db import transaction

from catalog.categories.paths import SEPARATOR
from catalog.models import Category
from catalog.policies.definitions import DEFINITIONS, format_value
from catalog.policies.services import (
    Author,
    Setting,
    clear_policies,
    list_settings,
    policies_if_set,
    set_policies,
)
from catalog.policies.word_lists import NONE, WORD_LISTS, accumulate, write_lists
from reviews.previews import all_places


@dataclass(frozen=True)
class PolicySheet:
    own: dict[str, str]
    inherited: dict[str, Setting]  # what holds where nothing is set here
    overrides_by_category: list[tuple[Category, int]]


def read_sheet(category: Category | None) -> PolicySheet:
    settings = list_settings()
    own = {}
    inherited = {
        name: Setting(name, None, format_value(definition.default), is_default=True)
        for name, definition in DEFINITIONS.items()
    }
    # A category is listed after those above it, so the nearest setting is the last to be seen.
    for setting in settings:
        if setting.category == category and not setting.is_default:
            own[setting.name] = setting.value
        elif _holds_below(setting, category):
            inherited[setting.name] = setting
    inherited |= _inherited_words(settings, category)
    overrides = Counter(setting.category for setting in settings if setting.category)
    return PolicySheet(own, inherited, list(overrides.items()))


@transaction.atomic
def save_sheet(*, category: Category | None, changes: Mapping[str, str], by: Author) -> list[str]:
    """An empty value clears the policy. Returns the names that changed."""
    values = {name: value for name, value in changes.items() if value}
    changed = set_policies(values=values, category=category, by=by)
    return changed + clear_policies(names=changes.keys() - values.keys(), category=category, by=by)


def places_following(category: Category | None, names: Collection[str]) -> list[int | None]:
    """Where setting any of these thresholds here would take effect."""
    book = policies_if_set(dict.fromkeys(names, "1"), category=category)
    here = category.pk if category else None
    return [p for p in all_places() if any(book.source(name, p) == here for name in names)]


def _inherited_words(settings: list[Setting], category: Category | None) -> dict[str, Setting]:
    """Word lists add up, so each is that of all the places above, named after the nearest."""
    above = [
        setting
        for setting in settings
        if setting.name in WORD_LISTS and not setting.is_default and _holds_below(setting, category)
    ]
    places = groupby(above, key=lambda setting: setting.category)
    entries = accumulate({each.name: each.value for each in found} for _, found in places)
    lists = write_lists(entries.values())
    return {each.name: each._replace(value=lists.get(each.name, NONE)) for each in above}


def _holds_below(setting: Setting, category: Category | None) -> bool:
    if category is None:
        return False
    return setting.category is None or category.path.startswith(setting.category.path + SEPARATOR)
