"""Who has which item on screen. A lease steers curators apart; it never bars a decision."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from access.models import User
from reviews import selectors
from reviews.filters import UNFILTERED, Filters
from reviews.models import ANY_FILTERS, UNLEASED, ReviewItem, Skip

# An open tab renews its leases every minute.
LEASE_TIME = timedelta(minutes=5)


def curators_at_work() -> bool:
    leased = ReviewItem.objects.filter(leased_to__isnull=False)
    return leased.filter(leased_until__gt=timezone.now()).exists()


def lease_next(
    *, kind: str, curator: User, filters: Filters = UNFILTERED, after: Sequence[int] = ()
) -> ReviewItem | None:
    """The curator's next item, now leased to them; None when no open item is free.

    With `after`, the items on their screen, it is the one to load in advance.
    """
    while item := selectors.next_item(kind, curator, filters, without=after):
        is_leased = item.leased_to_id == curator.pk
        # What another of their tabs shows, or what they asked for, keeps its place.
        ahead = bool(after) and (item.leased_ahead or not is_leased)
        asked_for = is_leased and item.leased_for == ANY_FILTERS
        query = ANY_FILTERS if asked_for else filters.query
        # Two curators can pick the same item; only one update finds it still free.
        if _lease(_free(kind, [item.pk], curator), curator, query, ahead):
            item.leased_to, item.leased_ahead = curator, ahead
            return item
    return None


def lease_together(
    *,
    kind: str,
    items: Sequence[ReviewItem],
    curator: User,
    filters: Filters = UNFILTERED,
    ahead: bool = False,
) -> None:
    """Lease these too, because they are shown with the curator's item."""
    _lease(_free(kind, [item.pk for item in items], curator), curator, filters.query, ahead)


def renew(*, kind: str, item_ids: Sequence[int], curator: User) -> bool:
    """Renew the leases on what a tab has loaded. False when its first item was taken or settled."""
    until = timezone.now() + LEASE_TIME
    _free(kind, item_ids, curator).update(leased_to=curator, leased_until=until)
    return _free(kind, item_ids[:1], curator).exists()


def release_others(*, kind: str, curator: User, filters: Filters) -> None:
    """Free what the curator leased under other filters or in another order."""
    leased = ReviewItem.objects.filter(kind=kind, leased_to=curator)
    leased.exclude(leased_for__in=(filters.query, ANY_FILTERS)).update(**UNLEASED)


def bring_back(*, item: ReviewItem, curator: User) -> bool:
    """Put the item on the curator's screen in place of the one leased to them, if it is free."""
    if not _lease(_free(item.kind, [item.pk], curator), curator, ANY_FILTERS, ahead=False):
        return False
    release_all_but(kind=item.kind, curator=curator, item_ids=[item.pk])
    return True


def release_all_but(*, kind: str, curator: User, item_ids: Sequence[int]) -> None:
    leased = ReviewItem.objects.filter(kind=kind, leased_to=curator)
    leased.exclude(pk__in=item_ids).update(**UNLEASED)


@transaction.atomic
def skip_item(*, item: ReviewItem, curator: User, together: Sequence[int] = ()) -> None:
    """Free the item, and those shown with it, and send them to the back of this curator's queue."""
    shown = ReviewItem.objects.filter(kind=item.kind, pk__in=[item.pk, *together])
    # The row lock makes the second half of a double submit wait for the first.
    ReviewItem.objects.select_for_update().get(pk=item.pk)
    shown.filter(leased_to=curator).update(**UNLEASED)
    Skip.objects.filter(item__in=shown, curator=curator).delete()
    now = timezone.now()
    in_turn = sorted(shown, key=lambda each: each != item)
    Skip.objects.bulk_create(Skip(item=each, curator=curator, created_at=now) for each in in_turn)


def undo_skip(*, item: ReviewItem, curator: User) -> bool:
    """False when another curator has taken or settled the item meanwhile."""
    skips = Skip.objects.filter(curator=curator, item__kind=item.kind)
    # Items that were skipped together share the moment.
    skips.filter(created_at__in=skips.filter(item=item).values("created_at")).delete()
    return bring_back(item=item, curator=curator)


def _free(kind: str, item_ids: Sequence[int], curator: User) -> QuerySet[ReviewItem]:
    return selectors.free_items(kind, curator).filter(pk__in=item_ids)


def _lease(items: QuerySet[ReviewItem], curator: User, query: str, ahead: bool) -> int:
    until = timezone.now() + LEASE_TIME
    return items.update(leased_to=curator, leased_until=until, leased_for=query, leased_ahead=ahead)
