from collections.abc import Container
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from feeds.importing.requests import EverySeller
from feeds.models import Upload


def uploads_of(seller_id: int | None) -> QuerySet[Upload]:
    """None is the platform."""
    return Upload.objects.filter(Q(seller=seller_id), from_console=False)


def console_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(from_console=True)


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
