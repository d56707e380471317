"""Rows of higher packages that name a category, and so must follow when it changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.db.models import Model, QuerySet

from catalog.categories.filing import Filing
from common.bulk import update_rows

# For each model, the arguments that it was registered with.
_FOLLOWERS: dict[type[Model], tuple[str, bool]] = {}


def register_follower(
    model: type[Model], *, offer_field: str = "", may_be_unfiled: bool = False
) -> None:
    """Its `category` passes to a successor. With an `offer_field`, it also goes with that offer."""
    _FOLLOWERS[model] = offer_field, may_be_unfiled


def follow_offers(moves: Iterable[tuple[int, int | None, int | None]]) -> None:
    """Each is an offer, the category that it was in, and the one that it is in now."""
    grouped = defaultdict(list)
    for offer, old, new in moves:
        if old != new:
            grouped[old, new].append(offer)
    for (old, new), offers in grouped.items():
        for model, (offer_field, may_be_unfiled) in _FOLLOWERS.items():
            if offer_field and (new or may_be_unfiled):
                rows = model._default_manager.filter(category=old, **{f"{offer_field}__in": offers})
                rows.update(category=new)


def follow_retirement(retired: int, successor: int | None) -> None:
    for model, (_, may_be_unfiled) in _FOLLOWERS.items():
        if successor or may_be_unfiled:
            model._default_manager.filter(category=retired).update(category=successor)


def followers_of(categories: Collection[int]) -> dict[str, list[tuple[int, int]]]:
    """By model, the rows that name these categories, each with its category."""
    return {
        model._meta.label: list(
            model._default_manager.filter(category__in=categories).values_list("pk", "category")
        )
        for model in _FOLLOWERS
    }


def follow_restoring(named: Mapping[str, Iterable[Sequence[int]]], filing: Filing) -> None:
    """Put back those of `followers_of` that are still with the successor that `filing` gives."""
    for model in _FOLLOWERS:
        rows = model._default_manager.values_list("pk", "category")
        back = still_with_successor(rows, named.get(model._meta.label, ()), filing)
        update_rows(model, ["category_id"], back.items())


def still_with_successor(
    rows: QuerySet[Any, Any], noted: Iterable[Sequence[int]], filing: Filing
) -> dict[int, int]:
    """Both list keys with categories, now and before. Gives those that nobody has moved since."""
    were_in = {row[0]: row[1] for row in noted}
    found = rows.filter(pk__among=were_in)
    return {pk: were_in[pk] for pk, now in found if now == filing.current(were_in[pk])}
