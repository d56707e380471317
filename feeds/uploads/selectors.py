from collections.abc import Container
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from feeds.importing.requests import EverySeller
from feeds.models import Upload

# Only a much smaller upload goes first, so that a large one is not kept waiting for long.
TIMES_SMALLER = 4


def uploads_of(seller_id: int | None) -> QuerySet[Upload]:
    """None is the platform."""
    return Upload.objects.filter(Q(seller=seller_id), from_console=False).defer("announced")


def unfinished_uploads() -> QuerySet[Upload]:
    """In the order of arrival."""
    return Upload.objects.filter(status__in=Upload.UNFINISHED).order_by("arrived_at", "pk")


def overtaken_uploads(arrival: datetime) -> QuerySet[Upload]:
    """Those that came before a request, and may yet be applied after it."""
    return Upload.objects.filter(
        status__in=(*Upload.UNFINISHED, Upload.Status.HELD), dry_run=False, arrived_at__lt=arrival
    )


def overtaken_sellers(arrival: datetime) -> Container[str]:
    """The sellers of those uploads. One that is no seller's may hold any seller's offers."""
    overtaken = overtaken_uploads(arrival).filter(kind=Upload.Kind.OFFERS)
    names = frozenset(overtaken.values_list("seller__name", flat=True))
    return EverySeller() if None in names else names


def expired_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(expires_at__lte=timezone.now())


def has_upload_work() -> bool:
    return unfinished_uploads().exists() or expired_uploads().exists()


def overtakers(running: Upload) -> list[Upload]:
    """The small uploads that could be imported in the middle of this one, in the order of arrival.

    Ask `may_overtake` about each when its turn has come.
    """
    # One that has broken an attempt could break the large one's too.
    fresh = unfinished_uploads().filter(status=Upload.Status.WAITING, attempts=0)
    return list(fresh.filter(size__lt=running.size // TIMES_SMALLER))


def may_overtake(upload: Upload) -> bool:
    """Whether its sellers' offers end as they would if it waited for every earlier upload."""
    earlier = unfinished_uploads().filter(arrived_at__lte=upload.arrived_at, dry_run=False)
    earlier = earlier.exclude(pk=upload.pk)
    if upload.seller_id:
        # A file of the platform's or an admin's may hold any seller's offers.
        earlier = earlier.filter(seller=upload.seller_id) | earlier.filter(seller=None)
    # Whole offers stand against an earlier file. Other uploads need the offers that it creates.
    if upload.kind == Upload.Kind.OFFERS and upload.mode == Upload.Mode.MERGE:
        earlier = earlier.filter(size__lte=upload.size * TIMES_SMALLER)
    return not earlier.exists()
