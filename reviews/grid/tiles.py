"""A screenful of items, leased to one curator."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from access.models import User
from reviews import leases, selectors, services, stamps
from reviews.filters import Filters
from reviews.models import Referral, ReviewItem, Skip
from reviews.registry import Queue
from reviews.summaries import Summary

SCREENFUL = 12


@dataclass(frozen=True)
class Tile:
    item: ReviewItem
    summary: Summary
    seen: str  # its stamp
    reply: str  # of the admin who sent it back


def screenful(queue: Queue) -> int:
    return getattr(queue, "grid_size", SCREENFUL)


def lease(*, queue: Queue, curator: User, filters: Filters, item_ids: Sequence[int]) -> list[Tile]:
    """Lease those of the items that are still free and worth asking, in the order given."""
    free = filters.apply(selectors.free_items(queue.kind, curator))
    free = free.filter(pk__in=item_ids, is_passed_on=False)
    # No second reviews: a tile shows things as they are now, which gives the first answer away.
    free = free.filter(first_answer=None)
    leases.lease_together(kind=queue.kind, items=list(free), curator=curator, filters=filters)
    items = free.filter(leased_to=curator).in_bulk()
    # Taken first, so that a change while the page is made counts as one after it.
    seen = stamps.stamps_of(items)
    summaries = queue.summarise(list(items.values()))
    for pk, summary in summaries.items():
        if summary.is_moot:
            services.withdraw_item(items[pk])
    referrals = Referral.objects.filter(item__in=items).order_by("pk")
    replies = dict(referrals.values_list("item", "reply"))
    return [
        Tile(items[pk], summaries[pk], stamps.as_text({pk: seen[pk]}), replies.get(pk, ""))
        for pk in dict.fromkeys(item_ids)
        if pk in seen and not summaries[pk].is_moot
    ]


def lease_next(*, queue: Queue, curator: User, filters: Filters) -> list[Tile]:
    """The next screenful. What the curator has skipped comes when the rest is done."""
    free = filters.apply(selectors.available_items(queue.kind, curator)).filter(first_answer=None)
    skipped = Skip.objects.filter(item=OuterRef("pk"), curator=curator)
    skipped_longest_ago = free.filter(skips__curator=curator).order_by("skips__pk")
    tried: list[int] = []
    for candidates in (free.filter(~Exists(skipped)), skipped_longest_ago):
        keys = candidates.values_list("pk", flat=True)
        while ids := list(keys.exclude(pk__in=tried)[: screenful(queue)]):
            if tiles := lease(queue=queue, curator=curator, filters=filters, item_ids=ids):
                return tiles
            tried += ids
    return []
