"""Whether the stored scores and policies say more than has been allowed to take effect."""

from typing import TYPE_CHECKING

from django.db.models import QuerySet

from catalog.policies import pause
from matcher.models import Run

if TYPE_CHECKING:
    from matcher.grouping.rules import Rules


def waiting_runs() -> QuerySet[Run]:
    """Held, or approved and not yet begun."""
    waiting = Run.objects.filter(status__in=(Run.Status.HELD, Run.Status.APPROVED))
    return waiting.defer("offers_at_stake").order_by("pk")


def is_withheld(rules: "Rules") -> bool:
    """Also while new policies or models await the run that may yet be held."""
    paused: bool = rules.policies.value(pause.POLICY)
    return paused or rules.are_untried or waiting_runs().exists()
