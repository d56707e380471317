"""Answers that a curator gives away from a queue's desk, as by deciding an appeal in another.

An appeal's are undone with it, and never by themselves. Unlike an ordinary undo, setting
aside and reinstating ask no question and only keep the record: the engine puts its own state right.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction

from access.models import User
from reviews import services
from reviews.models import Decision, Source, Status
from reviews.services import Proposal

Answer = tuple[Proposal, str, dict[str, Any]]  # the question, the verdict and its detail


@transaction.atomic
def give(
    *, kind: str, answers: Sequence[Answer], curator: User, batch: UUID, source: str = Source.APPEAL
) -> list[Decision]:
    """Record and carry out answers to undecided questions, whether or not they were asked."""
    queue = services.lock_queue(kind)
    items = services.get_or_create_items(kind, [answer[0] for answer in answers])
    decisions = [
        Decision(
            item=items[question.key],
            curator=curator,
            verdict=verdict,
            detail=detail,
            batch=batch,
            source=source,
        )
        for question, verdict, detail in answers
    ]
    return services.settle(queue, decisions) if decisions else []


@transaction.atomic
def set_aside(
    *, kind: str, decisions: Sequence[Decision], curator: User, source: str = Source.APPEAL
) -> None:
    services.lock_queue(kind)
    Decision.objects.bulk_create(services.setting_aside(old, curator, source) for old in decisions)
    services.set_status([old.item for old in decisions], Status.WITHDRAWN)
    services.announce(kind)


@transaction.atomic
def reinstate(*, kind: str, decisions: Sequence[Decision]) -> None:
    """Record anew what was set aside, under its own author and date."""
    services.lock_queue(kind)
    kept = ("item", "curator_id", "verdict", "detail", "batch", "source", "at_desk", "created_at")
    Decision.objects.bulk_create(
        Decision(**{name: getattr(old, name) for name in kept}) for old in decisions
    )
    services.set_status([old.item for old in decisions], Status.DECIDED)
    services.announce(kind)
