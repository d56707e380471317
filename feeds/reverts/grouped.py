"""Giving offers back the imported products that they had before a file of groups."""

from collections.abc import Sequence
from typing import Any

from catalog import topics
from catalog.models import Import, Offer, Product
from catalog.products import membership
from common.bulk import update_rows
from feeds.reverts.steps import Fate, Step
from jobs import outbox


def plan(record: Import, entries: Sequence[Any]) -> list[Step]:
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


def apply(record: Import, steps: Sequence[Step]) -> None:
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
    held = set(holding.values_list("imported_product", flat=True))
    emptied = [(pk, *earlier) for pk, earlier in left.items() if pk not in held]
    update_rows(Product, ["imported", "founder_id"], emptied)
    outbox.publish(topics.GROUPS_IMPORTED, {"offer_ids": [step.offer for step in steps]})
