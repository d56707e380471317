"""Who has which item on screen. A lease steers curators apart; it never bars a decision."""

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
            return item
    return None


def bring_back(*, item: ReviewItem, curator: User) -> bool:
    """Put the item on the curator's screen in place of the one they hold, if it is free."""
    if not _lease_if_available(item, curator):
        return False
    others = ReviewItem.objects.filter(kind=item.kind, leased_to=curator).exclude(pk=item.pk)
    others.update(leased_to=None, leased_until=None)
    return True


@transaction.atomic
def skip_item(*, item: ReviewItem, curator: User) -> None:
    """Free the item for others, and send it to the back of this curator's queue."""
    # The row lock makes the second half of a double submit wait for the first.
    ReviewItem.objects.select_for_update().get(pk=item.pk)
    held = ReviewItem.objects.filter(pk=item.pk, leased_to=curator)
    held.update(leased_to=None, leased_until=None)
    item.skips.filter(curator=curator).delete()
    Skip.objects.create(item=item, curator=curator)


def undo_skip(*, item: ReviewItem, curator: User) -> bool:
    """False when another curator has taken or settled the item meanwhile."""
    item.skips.filter(curator=curator).delete()
    return bring_back(item=item, curator=curator)


def _lease_if_available(item: ReviewItem, curator: User) -> bool:
    available = selectors.available_items(item.kind, curator).filter(pk=item.pk)
    return bool(available.update(leased_to=curator, leased_until=timezone.now() + LEASE_TIME))
