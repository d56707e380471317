from django.db.models import QuerySet

from catalog.models import Offer
from partners.models import Upload


def unfinished_uploads() -> QuerySet[Upload]:
    """In the order of arrival."""
    return Upload.objects.filter(status__in=Upload.UNFINISHED).order_by("pk")


def has_unfinished_uploads() -> bool:
    return unfinished_uploads().exists()


def uploads_of(seller_id: int) -> QuerySet[Upload]:
    return Upload.objects.filter(seller_id=seller_id)


def offers_of(seller_id: int) -> QuerySet[Offer]:
    return Offer.objects.filter(seller_id=seller_id).select_related(
        "product", "category", "match_state"
    )
