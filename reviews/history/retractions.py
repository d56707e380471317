"""Withdrawing all of one person's decisions since a date."""

from datetime import datetime
from itertools import takewhile

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from common.errors import Refused
from common.progress import Progress
from jobs.services import request_job
from reviews import services
from reviews.apps import RETRACTION_JOB
from reviews.models import UNDONE, Decision, Retraction, Source

# Curators wait for the queue's lock while one batch is taken back.
BATCH_SIZE = 20


def decisions_in_force() -> QuerySet[Decision]:
    """People's answers, first and second. What an appeal led to goes with that appeal."""
    standing = Decision.objects.filter(superseded_by=None, curator__isnull=False)
    return standing.exclude(verdict=UNDONE).exclude(source=Source.APPEAL)


def preview(*, person: User, since: datetime) -> tuple[dict[str, int], int]:
    """The counts by queue, and the key of the newest decision among them."""
    own = decisions_in_force().filter(curator=person, created_at__gte=since)
    rows = list(own.values_list("item__kind").annotate(Count("pk"), Max("pk")).order_by())
    return {kind: count for kind, count, _ in rows}, max((row[2] for row in rows), default=0)


@transaction.atomic
def request_retraction(*, person: User, since: datetime, up_to: int, admin: User) -> Retraction:
    """`up_to` comes from the preview, so that nothing goes which the admin has not seen."""
    asked = {"person": person, "since": since, "up_to": up_to}
    retraction = Retraction.objects.filter(finished_at=None, **asked).first()
    if retraction is None:
        retraction = Retraction(admin=admin, **asked)
        retraction.total = _remaining(retraction).count()
        if not retraction.total:
            raise Refused(_("There is nothing left to withdraw from that day on."))
        retraction.save()
    request_job(kind=RETRACTION_JOB, payload={"retraction": retraction.pk})
    return retraction


def retract(*, progress: Progress, retraction: int) -> None:
    """The job. Newest first, since an answer may build on an earlier one."""
    order = Retraction.objects.select_related("admin").get(pk=retraction)
    if order.finished_at:
        return
    progress.stage("Withdrawing decisions", _remaining(order).count())
    refused: list[int] = []
    while newest := list(_remaining(order).exclude(pk__in=refused)[:BATCH_SIZE]):
        batch = _of_first_queue(newest)
        if together := batch[-1].batch:
            # Nobody must see half of what was given as one.
            batch += _remaining(order).filter(batch=together, pk__lt=batch[-1].pk)
        refused += _take_back(order, batch)
        progress.advance(len(batch))
    order.left_standing, order.finished_at = _remaining(order).count(), timezone.now()
    order.save()
    progress.note(f"Withdrew {order.withdrawn:,} of {order.total:,} decisions.")


def is_being_retracted(decision: Decision) -> bool:
    """Whether an admin's order to undo all of its curator's answers covers it, and is under way."""
    orders = Retraction.objects.filter(person__in=[decision.curator_id], finished_at=None)
    return any(_covered(order).filter(pk=decision.pk).exists() for order in orders)


def _of_first_queue(decisions: list[Decision]) -> list[Decision]:
    """A transaction that took two queues' locks could deadlock."""
    return list(takewhile(lambda each: each.item.kind == decisions[0].item.kind, decisions))


@transaction.atomic
def _take_back(order: Retraction, batch: list[Decision]) -> list[int]:
    """Returns those that could not be undone."""
    queue, refused = services.lock_queue(batch[0].item.kind), []
    for decision in batch:
        if not _remaining(order).filter(pk=decision.pk).exists():
            continue
        try:
            with transaction.atomic():
                services.overrule(queue, decision, admin=order.admin)
        except Refused as refusal:
            order.hindrance = str(refusal)
            refused.append(decision.pk)
        else:
            order.withdrawn += 1
    order.save(update_fields=["withdrawn", "hindrance"])
    return refused


def _covered(order: Retraction) -> QuerySet[Decision]:
    """Undoing one answer can bring back an earlier one, under a new key and its first date."""
    own = Decision.objects.filter(curator=order.person_id, created_at__gte=order.since)
    original = Decision.objects.filter(
        item=OuterRef("item"), created_at=OuterRef("created_at"), pk__lte=order.up_to
    )
    return own.filter(Exists(original))


def _remaining(order: Retraction) -> QuerySet[Decision]:
    own = decisions_in_force() & _covered(order)
    return own.select_related("item").order_by("-created_at", "-pk")
