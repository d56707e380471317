"""Undoing answers long after they were given: one, or all of a person's since a date."""

from datetime import datetime
from itertools import takewhile

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from access.models import User
from catalog.models import Offer
from common.errors import Refused
from common.messages import Message
from common.progress import Progress
from jobs.services import request_job
from reviews import services
from reviews.apps import BULK_UNDO_JOB
from reviews.history.words import tell
from reviews.models import UNDONE, BulkUndo, Decision, ReviewItem, Source
from reviews.selectors import given_with, hidden_from, standing_answers

# Curators wait for the queue's lock while one batch is undone.
BATCH_SIZE = 20


@transaction.atomic
def undo_answer(*, decision: Decision, user: User) -> int:
    """Undo what is in force of the decision's batch, and return how many that was.

    An admin may undo anyone's.
    """
    if decision.curator_id != user.pk and not user.is_admin:
        raise Refused(gettext("You can undo only your own decisions."))
    if decision.source == Source.APPEAL:
        raise Refused(gettext("That answer came from an appeal. Undo it among the appeals."))
    queue = services.lock_queue(decision.item.kind)
    in_force = standing_answers(queue.kind).filter(pk__in=given_with(decision))
    standing = list(in_force.select_related("item").order_by("-pk"))
    if not standing:
        raise Refused(_what_became_of(decision, user))
    if decision.curator_id == user.pk:
        services.undo_decision(decision_id=decision.pk, curator=user)
    else:
        for each in standing:
            services.overrule(queue, each, admin=user)
    return len(standing)


def share_a_product(item: ReviewItem) -> bool:
    products = Offer.objects.filter(pk__in=item.offers).values("product").distinct()
    return len(item.offers) == 2 and products.count() == 1


def _what_became_of(decision: Decision, reader: User) -> str:
    later = standing_answers(decision.item.kind).filter(item=decision.item)
    if not (told := tell(later)):
        return gettext("That answer had already been undone.")
    if hidden_from(reader).filter(pk=told[0].decision.pk).exists():
        return gettext("That answer is no longer in force: someone has since answered again.")
    return gettext(
        "That answer is no longer in force: %(name)s has since answered “%(answer)s”. "
        "Only the later answer can be undone."
    ) % {"name": told[0].author, "answer": told[0].answer}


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
def request_bulk_undo(*, person: User, since: datetime, up_to: int, admin: User) -> BulkUndo:
    """`up_to` comes from the preview, so that nothing goes which the admin has not seen."""
    asked = {"person": person, "since": since, "up_to": up_to}
    order = BulkUndo.objects.filter(finished_at=None, **asked).first()
    if order is None:
        order = BulkUndo(admin=admin, **asked)
        order.total = _remaining(order).count()
        if not order.total:
            raise Refused(gettext("There is nothing left to undo from that day on."))
        order.save()
    request_job(kind=BULK_UNDO_JOB, payload={"retraction": order.pk})
    return order


def undo_in_bulk(*, progress: Progress, retraction: int) -> None:
    """The job, given its order's key. Newest first, since an answer may build on an earlier one."""
    order = BulkUndo.objects.select_related("admin").get(pk=retraction)
    if order.finished_at:
        return
    progress.stage("Undoing decisions", _remaining(order).count())
    refused: list[int] = []
    while newest := list(_remaining(order).exclude(pk__in=refused)[:BATCH_SIZE]):
        batch = _of_first_queue(newest)
        if together := batch[-1].batch:
            # Nobody must see half of what was given as one.
            batch += _remaining(order).filter(batch=together, pk__lt=batch[-1].pk)
        refused += _undo_batch(order, batch)
        progress.advance(len(batch))
    order.left_standing, order.finished_at = _remaining(order).count(), timezone.now()
    order.save()
    progress.note(
        Message(
            "Withdrew %(number)s of %(total)s decisions.", number=order.withdrawn, total=order.total
        )
    )


def is_in_bulk_undo(decision: Decision) -> bool:
    """Whether an admin's order to undo all of its curator's answers covers it, and is under way."""
    orders = BulkUndo.objects.filter(person__in=[decision.curator_id], finished_at=None)
    return any(_covered(order).filter(pk=decision.pk).exists() for order in orders)


def _of_first_queue(decisions: list[Decision]) -> list[Decision]:
    """A transaction that took two queues' locks could deadlock."""
    return list(takewhile(lambda each: each.item.kind == decisions[0].item.kind, decisions))


@transaction.atomic
def _undo_batch(order: BulkUndo, batch: list[Decision]) -> list[int]:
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


def _covered(order: BulkUndo) -> QuerySet[Decision]:
    """Undoing one answer can bring back an earlier one, under a new key and its first date."""
    own = Decision.objects.filter(curator=order.person_id, created_at__gte=order.since)
    original = Decision.objects.filter(
        item=OuterRef("item"), created_at=OuterRef("created_at"), pk__lte=order.up_to
    )
    return own.filter(Exists(original))


def _remaining(order: BulkUndo) -> QuerySet[Decision]:
    own = decisions_in_force() & _covered(order)
    return own.select_related("item").order_by("-created_at", "-pk")
