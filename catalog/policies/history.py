"""Listing the changes of policies, and reverting one."""

from django.db import transaction
from django.db.models import QuerySet

from catalog.models import Policy, PolicyChange
from catalog.policies.definitions import DEFINITIONS
from catalog.policies.services import LOCK, Author, clear_policies, set_policies
from jobs.locks import lock


class ChangedSince(Exception):
    """Reverting would also undo these later changes, of which the newest is first."""

    def __init__(self, later: list[PolicyChange]) -> None:
        self.later = later


def policy_changes() -> QuerySet[PolicyChange]:
    """Newest first."""
    known = PolicyChange.objects.filter(name__in=DEFINITIONS)
    return known.select_related("category").order_by("-pk")


@transaction.atomic
def revert_change(change: PolicyChange, *, by: str, despite: int | None = None) -> bool:
    """Put back what stood before the change; False if that stands already.

    `despite` is the newest later change that the admin has been told of.
    """
    lock(LOCK)
    here = {"name": change.name, "category": change.category}
    current = Policy.objects.filter(**here).values_list("value", flat=True).first() or ""
    if current == change.before:
        return False
    later = list(policy_changes().filter(pk__gt=change.pk, **here))
    if later and later[0].pk != despite:
        raise ChangedSince(later)
    author = Author(by, PolicyChange.Origin.REVERT)
    if change.before:
        set_policies(values={change.name: change.before}, category=change.category, by=author)
    else:
        clear_policies(names=[change.name], category=change.category, by=author)
    return True
