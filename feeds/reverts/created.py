"""Taking created offers out of view. Their rows stay, since decisions and readers name them."""

from collections.abc import Sequence

from django.db.models.functions import Coalesce, Now

from catalog import topics
from catalog.models import Import, Offer
from feeds.reverts.steps import Fate, Step
from jobs import outbox


def plan(record: Import, entries: Sequence[int]) -> list[Step]:
    resent = Offer.objects.filter(pk__in=entries, set_at__gt=record.arrived_at, withdrawn_at=None)
    kept = set(resent.values_list("pk", flat=True))
    return [Step(pk, Fate.KEPT) if pk in kept else Step(pk, Fate.REMOVED, True) for pk in entries]


def apply(record: Import, steps: Sequence[Step]) -> None:
    offer_ids = [step.offer for step in steps]
    Offer.objects.filter(pk__in=offer_ids).update(
        withdrawn_at=Coalesce("withdrawn_at", Now()),
        updated_at=Now(),
        available=False,
        is_reverted=True,
    )
    outbox.publish(topics.OFFERS_RESTOCKED, {"offer_ids": offer_ids})
