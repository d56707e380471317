"""Listing again what a replacement withdrew."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from catalog import topics
from catalog.models import Import, Offer
from common.bulk import update_rows
from feeds.reverts.changed import moment
from feeds.reverts.steps import Fate, Step
from jobs import outbox


def plan(record: Import, entries: Sequence[Any]) -> list[Step]:
    """Each entry is an offer, whether it was available, and when it had been set."""
    untouched = Offer.objects.filter(
        pk__in=[entry[0] for entry in entries], set_at__lte=record.arrived_at, is_reverted=False
    )
    due = set(untouched.exclude(withdrawn_at=None).values_list("pk", flat=True))
    return [
        Step(pk, Fate.RELISTED if pk in due else Fate.KEPT, detail=(available, moment(set_at)))
        for pk, available, set_at in entries
    ]


def apply(record: Import, steps: Sequence[Step]) -> None:
    now = timezone.now()
    fields = ("available", "set_at", "withdrawn_at", "updated_at")
    update_rows(Offer, fields, [(step.offer, *step.detail, None, now) for step in steps])
    outbox.publish(topics.OFFERS_RESTOCKED, {"offer_ids": [step.offer for step in steps]})
