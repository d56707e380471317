"""Which parts of the catalog are in shadow, and changing that. No category means all of it."""

from functools import partial
from typing import Literal, NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Policy
from catalog.policies.definitions import SHADOW
from catalog.policies.services import LOCK, Author, clear_policies, load_policies, set_policies
from catalog.taxonomy.category_names import outside_imported_tree
from catalog.taxonomy.selectors import in_sight
from console.models import ShadowReport
from jobs.locks import lock
from publishing.clusters import Live
from publishing.differences import live_under

State = Literal["live", "shadow", "mixed"]


class Department(NamedTuple):
    category: Category | None
    state: State


def departments() -> list[Department]:
    """The whole catalog, the top categories, and those below that set their own mode."""
    own = Policy.objects.filter(name=SHADOW).exclude(category=None).values("category")
    top = Q(parent=None) & ~Q(pk__in=outside_imported_tree())
    return describe([None, *in_sight().filter(top | Q(pk__in=own))])


def describe(categories: list[Category | None]) -> list[Department]:
    policies = load_policies()
    settings = list(_settings_within(None).values_list("category__path", "value"))
    found = []
    for category in categories:
        prefix = category.path + SEPARATOR if category else ""
        modes = {value == "true" for path, value in settings if path and path.startswith(prefix)}
        modes.add(policies.value(SHADOW, category.pk if category else None))
        state: State = "mixed" if len(modes) > 1 else "shadow" if True in modes else "live"
        found.append(Department(category, state))
    return found


def live_with(category: Category | None) -> Live:
    """What would be live once this category, with all below it, has gone live."""
    if category is None:
        return lambda _: True
    inside, live = set(_within(category).values_list("pk", flat=True)), live_under(load_policies())
    return lambda category_id: category_id in inside or live(category_id)


@transaction.atomic
def switch(*, category: Category | None, shadow: bool, by: Author | None = None) -> bool:
    """Put a category and all below it into shadow, or take them live. False if they were so."""
    lock(LOCK)
    if describe([category])[0].state == ("shadow" if shadow else "live"):
        return False
    for setting in _settings_within(category).select_related("category"):
        if setting.category != category:
            clear_policies(names=[SHADOW], category=setting.category, by=by)
    set_policies(values={SHADOW: str(shadow)}, category=category, by=by)
    # Each was made for the modes as they were.
    discard_reports(ShadowReport.objects.all())
    return True


def discard_reports(reports: QuerySet[ShadowReport]) -> None:
    for name in reports.values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, name))
    reports.delete()


def _within(category: Category) -> QuerySet[Category]:
    return Category.objects.filter(
        Q(pk=category.pk) | Q(path__startswith=category.path + SEPARATOR)
    )


def _settings_within(category: Category | None) -> QuerySet[Policy]:
    settings = Policy.objects.filter(name=SHADOW).exclude(category__is_retired=True)
    return settings.filter(category__in=_within(category)) if category else settings
