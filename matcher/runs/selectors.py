"""What pages and commands show of runs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from catalog.models import Offer
from matcher.models import Run


class Part(NamedTuple):
    offer: Offer
    others: int


class Example(NamedTuple):
    merges: bool
    size: int
    parts: list[Part]

    @property
    def not_shown(self) -> int:
        return self.size - len(self.parts)


def runs() -> QuerySet[Run]:
    """Newest first, without those that have only just begun."""
    begun = Run.objects.exclude(status=Run.Status.APPLIED, offers_moved=0, ruled_at=None)
    unread = "offers_at_stake", "version__metrics", "version__statistics"
    return begun.select_related("version").defer(*unread).order_by("-pk")


def awaiting_approval() -> Run | None:
    return (
        Run.objects.filter(status=Run.Status.AWAITS_APPROVAL)
        .defer("offers_at_stake", "examples")
        .last()
    )


def show_examples(stored: Sequence[Mapping[str, Any]]) -> list[Example]:
    wanted = [offer for each in stored for offer, _ in each["shown"]]
    offers = Offer.objects.select_related("seller", "product").in_bulk(wanted)
    return [
        Example(
            each["merges"],
            each["parts"],
            [Part(offers[pk], size - 1) for pk, size in each["shown"] if pk in offers],
        )
        for each in stored
    ]
