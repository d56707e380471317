from datetime import datetime

from django.db.models import Max, QuerySet

from catalog.models import Offer
from jobs.models import Job
from partners.models import Upload


def unfinished_uploads() -> QuerySet[Upload]:
    """In the order of arrival."""
    return Upload.objects.filter(status__in=Upload.UNFINISHED).order_by("pk")


def has_unfinished_uploads() -> bool:
    return unfinished_uploads().exists()


def uploads_of(seller_id: int) -> QuerySet[Upload]:
    return Upload.objects.filter(seller_id=seller_id)


def offers_of(seller_id: int) -> QuerySet[Offer]:
    return Offer.objects.filter(seller_id=seller_id).select_related("product", "category")


def matched_until() -> datetime | None:
    """Offers stored before this moment have been through matching."""
    runs = Job.objects.filter(kind="match", status=Job.Status.DONE)
    return runs.aggregate(latest=Max("started_at"))["latest"]
