"""Taking open items off a queue while a seller is suspended, and putting them back."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from catalog.selectors import suspended_sellers
from common.bulk import batches
from reviews.models import ReviewItem, Status
from reviews.services import lock_queue


@transaction.atomic
def follow_standing(*, kind: str, keys: Iterable[str]) -> None:
    """For items that are still to be answered: open, unless an offer's seller is suspended."""
    lock_queue(kind)
    sellers = suspended_sellers()
    suspended = Q(first_offer__seller__in=sellers) | Q(second_offer__seller__in=sellers)
    for batch in batches(keys):
        items = ReviewItem.objects.filter(kind=kind, key__in=batch, first_answer=None)
        items.filter(suspended, status=Status.OPEN).update(
            status=Status.WITHDRAWN, leased_to=None, leased_until=None
        )
        items.filter(status=Status.WITHDRAWN).exclude(suspended).update(status=Status.OPEN)
