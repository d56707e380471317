"""Withdrawing all of one person's decisions since a date."""

from datetime import datetime
from itertools import takewhile

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from jobs.errors import Refused
from jobs.progress import Progress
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
    below = order.up_to + 1
    while newest := list(_remaining(order).filter(pk__lt=below)[:BATCH_SIZE]):
        batch = _of_first_queue(newest)
        _take_back(order, batch)
        below = batch[-1].pk
        progress.advance(len(batch))
    order.left_standing, order.finished_at = _remaining(order).count(), timezone.now()
    order.save()
    progress.note(f"Withdrew {order.withdrawn:,} of {order.total:,} decisions.")


def is_being_retracted(decision: Decision) -> bool:
    """Whether an admin's order to undo all of its curator's answers covers it, and is under way."""
    orders = Retraction.objects.filter(person__in=[decision.curator_id], finished_at=None)
    return orders.filter(since__lte=decision.created_at, up_to__gte=decision.pk).exists()


def _of_first_queue(decisions: list[Decision]) -> list[Decision]:
    """A transaction that took two queues' locks could deadlock."""
    return list(takewhile(lambda each: each.item.kind == decisions[0].item.kind, decisions))


@transaction.atomic
def _take_back(order: Retraction, batch: list[Decision]) -> None:
    queue = services.lock_queue(batch[0].item.kind)
    for decision in batch:
        if not _remaining(order).filter(pk=decision.pk).exists():
            continue
        try:
            with transaction.atomic():
                services.overrule(queue, decision, admin=order.admin)
        except Refused as refusal:
            order.hindrance = str(refusal)
        else:
            order.withdrawn += 1
    order.save(update_fields=["withdrawn", "hindrance"])


def _remaining(order: Retraction) -> QuerySet[Decision]:
    own = decisions_in_force().filter(curator=order.person_id, created_at__gte=order.since)
    return own.filter(pk__lte=order.up_to).select_related("item").order_by("-pk")
