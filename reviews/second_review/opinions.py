"""Blind second reviews.

A sampled decision gets a twin of its item, with the same key, for anyone but its author. The
answer to a twin is recorded like any other, and is never carried out.
"""

from collections.abc import Sequence
from random import Random

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from access.models import Role, User
from catalog.policies.services import whole_catalog_value
from common.bulk import BATCH_SIZE, batches
from common.errors import Refused
from reviews.filters import with_those_below
from reviews.models import UNLEASED, Decision, ReviewItem, Source, Status
from reviews.registry import Queue

SHARE_POLICY = "second_review_share"
_ABOUT = ("category_id", "first_offer_id", "second_offer_id")
_COPIED = ("kind", "key", "priority", "score", "reason", "traffic", *_ABOUT)


def set_seconds_apart(queue: Queue, decisions: Sequence[Decision]) -> list[Decision]:
    """Mark the unsaved answers to twins as second ones, and return the others."""
    with_detail = {verdict.name for verdict in queue.verdicts if not verdict.key}
    for decision in decisions:
        if decision.item.first_answer_id is None:
            continue
        if decision.curator_id == decision.item.barred_id:
            raise Refused(_("You gave the first answer, so the second is for someone else."))
        if decision.verdict in with_detail and not any(decision.detail.values()):
            raise Refused(_("The answer is incomplete. Choose or type what it needs."))
        decision.source = Source.SECOND
    return [decision for decision in decisions if decision.source != Source.SECOND]


def ask_again(queue: Queue, decisions: Sequence[Decision]) -> None:
    """Open twins for the chosen share of these new decisions, and for the surprising ones."""
    once_only = set(getattr(queue, "answered_once", ()))
    given = [
        decision
        for decision in decisions
        if decision.source == Source.CURATOR
        and once_only.isdisjoint({decision.verdict, *decision.detail})
    ]
    if not given:
        return
    share = whole_catalog_value(SHARE_POLICY)
    surprising = queue.surprising(given) if hasattr(queue, "surprising") else []
    drawn = {each.pk: each for each in surprising if _has_colleague(each)}
    drawn |= {each.pk: each for each in given if Random(each.pk).random() < share}
    ReviewItem.objects.bulk_create(map(_twin, drawn.values()), batch_size=BATCH_SIZE)


def _has_colleague(decision: Decision) -> bool:
    """Whether anyone else reviews its category. An admin who has never answered does not."""
    reviewing = Q(role=Role.CURATOR) | Exists(Decision.objects.filter(curator=OuterRef("pk")))
    others = User.objects.filter(reviewing, is_active=True, seller_id=None)
    category = decision.item.category_id
    return any(
        not departments or category is None or category in with_those_below(departments)
        for departments in others.exclude(pk=decision.curator_id or 0).values_list(
            "departments", flat=True
        )
    )


def lapse(items: Sequence[ReviewItem]) -> None:
    """These items lost their answers. Close their twins, and the twins that are moot."""
    undone = Q(first_answer__superseded_by__isnull=False) | Q(first_answer__ruled_on__isnull=False)
    for ids in batches(item.pk for item in items):
        answers = Decision.objects.filter(item__in=ids)
        for twins in (Q(first_answer__in=answers), Q(pk__in=ids)):
            ReviewItem.objects.filter(twins, undone).update(status=Status.WITHDRAWN, **UNLEASED)


def _twin(decision: Decision) -> ReviewItem:
    return ReviewItem(
        first_answer=decision,
        barred_id=decision.curator_id,
        payload=decision.item.payload | {"blind": True},
        **{name: getattr(decision.item, name) for name in _COPIED},
    )
