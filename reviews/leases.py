"""Who has which item on screen. A lease steers curators apart; it never bars a decision."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from access.models import User
from reviews import selectors
from reviews.models import ReviewItem, Skip

LEASE_TIME = timedelta(minutes=10)


def lease_next(*, kind: str, curator: User) -> ReviewItem | None:
    """The curator's next item, now held for them; None when no open item is free."""
    while item := selectors.next_item(kind, curator):
        # Two curators can pick the same item; only one update finds it still available.
        if _lease_if_available(item, curator):
            item.leased_to = curator
            return item
    return None


def lease_together(*, kind: str, items: Sequence[ReviewItem], curator: User) -> None:
    """Hold these too, because they are on screen with the curator's item."""
    free = selectors.available_items(kind, curator).filter(pk__in=[item.pk for item in items])
    free.update(leased_to=curator, leased_until=timezone.now() + LEASE_TIME)


def bring_back(*, item: ReviewItem, curator: User) -> bool:
    """Put the item on the curator's screen in place of the one they hold, if it is free."""
    if not _lease_if_available(item, curator):
        return False
    others = ReviewItem.objects.filter(kind=item.kind, leased_to=curator).exclude(pk=item.pk)
    others.update(leased_to=None, leased_until=None)
    return True


@transaction.atomic
def skip_item(*, item: ReviewItem, curator: User, together: Sequence[int] = ()) -> None:
    """Free the item, and those shown with it, and send them to the back of this curator's queue."""
    shown = ReviewItem.objects.filter(kind=item.kind, pk__in=[item.pk, *together])
    # The row lock makes the second half of a double submit wait for the first.
    ReviewItem.objects.select_for_update().get(pk=item.pk)
    shown.filter(leased_to=curator).update(leased_to=None, leased_until=None)
    Skip.objects.filter(item__in=shown, curator=curator).delete()
    now = timezone.now()
    Skip.objects.bulk_create(Skip(item=each, curator=curator, created_at=now) for each in shown)


def undo_skip(*, item: ReviewItem, curator: User) -> bool:
    """False when another curator has taken or settled the item meanwhile."""
    skips = Skip.objects.filter(curator=curator, item__kind=item.kind)
    # Items that were skipped together share the moment.
    skips.filter(created_at__in=skips.filter(item=item).values("created_at")).delete()
    return bring_back(item=item, curator=curator)


def _lease_if_available(item: ReviewItem, curator: User) -> bool:
    available = selectors.available_items(item.kind, curator).filter(pk=item.pk)
    return bool(available.update(leased_to=curator, leased_until=timezone.now() + LEASE_TIME))
