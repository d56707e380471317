"""Whether there are photos to fetch."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from catalog.models import OfferPhoto, PhotoSource

JOB = "photos"


def due_sources(*, within: float = 0) -> QuerySet[PhotoSource]:
    """Addresses that an offer still names, and that are due within so many seconds."""
    named = Exists(OfferPhoto.objects.filter(source=OuterRef("pk")))
    return PhotoSource.objects.filter(named, due_at__lte=timezone.now() + timedelta(seconds=within))


def has_due_photos() -> bool:
    return due_sources().exists()
