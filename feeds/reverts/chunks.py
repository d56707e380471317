"""Reverting one chunk of an import: planning a step for each of its offers, and taking them."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from catalog import topics
from catalog.models import Import, ImportChunk, Offer, Product
from catalog.products import membership
from common.bulk import update_rows
from feeds.reverts import changed
from feeds.reverts.steps import Fate, Step
from jobs import outbox


def plan_chunk(
    record: Import, chunk: ImportChunk, among: Collection[int] | None = None
) -> list[Step]:
    entries = json.loads(chunk.entries)
    if among is not None:
        entries = [entry for entry in entries if _offer_of(entry) in among]
    return _KINDS[chunk.kind].plan(record, entries) if entries else []


def revert_chunk(chunk: ImportChunk, steps: Sequence[Step]) -> None:
    if due := [step for step in steps if step.fate is not Fate.KEPT]:
        _KINDS[chunk.kind].revert(due)


def _offer_of(entry: int | list[int] | dict[str, int]) -> int:
    if isinstance(entry, int):
        return entry
    return entry["id"] if isinstance(entry, dict) else entry[0]


def _plan_created(record: Import, entries: Sequence[int]) -> list[Step]:
    resent = Offer.objects.filter(pk__in=entries, set_at__gt=record.arrived_at, withdrawn_at=None)
    kept = set(resent.values_list("pk", flat=True))
    return [Step(pk, Fate.KEPT) if pk in kept else Step(pk, Fate.REMOVED, True) for pk in entries]


def _revert_created(steps: Sequence[Step]) -> None:
    """Take them out of view. Their rows stay, since decisions and readers name them."""
    offer_ids = [step.offer for step in steps]
    Offer.objects.filter(pk__in=offer_ids).update(
        withdrawn_at=Coalesce("withdrawn_at", Now()),
        updated_at=Now(),
        available=False,
        is_reverted=True,
    )
    outbox.publish(topics.OFFERS_RESTOCKED, {"offer_ids": offer_ids})


def _plan_withdrawn(record: Import, entries: Sequence[Any]) -> list[Step]:
    """Each entry is an offer, whether it was available, and when it had been set."""
    untouched = Offer.objects.filter(
        pk__in=[entry[0] for entry in entries], set_at__lte=record.arrived_at, is_reverted=False
    )
    due = set(untouched.exclude(withdrawn_at=None).values_list("pk", flat=True))
    return [
        Step(
            pk,
            Fate.RELISTED if pk in due else Fate.KEPT,
            detail=(available, changed.moment(set_at)),
        )
        for pk, available, set_at in entries
    ]


def _revert_withdrawn(steps: Sequence[Step]) -> None:
    """List again what a replacement withdrew."""
    now = timezone.now()
    fields = ("available", "set_at", "withdrawn_at", "updated_at")
    update_rows(Offer, fields, [(step.offer, *step.detail, None, now) for step in steps])
    outbox.publish(topics.OFFERS_RESTOCKED, {"offer_ids": [step.offer for step in steps]})


def _plan_grouped(record: Import, entries: Sequence[Any]) -> list[Step]:
    """Each entry is an offer, its imported product before and after, and of the latter whether
    it had been imported and who had founded it.
    """
    now = membership.memberships(entry[0] for entry in entries)
    return [
        Step(offer, Fate.REGROUPED, True, (before, after, *product))
        if now[offer].imported_product == after
        else Step(offer, Fate.KEPT)
        for offer, before, after, *product in entries
    ]


def _revert_grouped(steps: Sequence[Step]) -> None:
    """Give offers back the imported products that they had before a file of groups."""
    update_rows(Offer, ["imported_product_id"], [(step.offer, step.detail[0]) for step in steps])
    regained = {step.detail[0] for step in steps} - {None}
    Product.objects.filter(pk__in=regained).update(founder=None)
    # An id that the file brought may have been published, so it goes on as a redirect.
    left = {
        after: (was_imported, founder or step.offer)
        for step in reversed(steps)
        for _, after, was_imported, founder in [step.detail]
    }
    holding = Offer.objects.filter(imported_product__in=list(left))
    in_use = set(holding.values_list("imported_product", flat=True))
    emptied = [(pk, *earlier) for pk, earlier in left.items() if pk not in in_use]
    update_rows(Product, ["imported", "founder_id"], emptied)
    outbox.publish(topics.GROUPS_IMPORTED, {"offer_ids": [step.offer for step in steps]})


class _Kind(NamedTuple):
    plan: Callable[[Import, Sequence[Any]], list[Step]]
    revert: Callable[[Sequence[Step]], None]


_KINDS: dict[str, _Kind] = {
    ImportChunk.Kind.CREATED: _Kind(_plan_created, _revert_created),
    ImportChunk.Kind.CHANGED: _Kind(changed.plan, changed.revert),
    ImportChunk.Kind.WITHDRAWN: _Kind(_plan_withdrawn, _revert_withdrawn),
    ImportChunk.Kind.GROUPED: _Kind(_plan_grouped, _revert_grouped),
}
