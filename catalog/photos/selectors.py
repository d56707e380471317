from collections.abc import Sequence

from django.db.models import Count, Prefetch, prefetch_related_objects

from catalog.models import Offer, OfferPhoto, PhotoSource
from catalog.photos.addresses import is_web_address, photo_addresses


def photo_status(offer: Offer) -> str:
    """Of the main photo: stored, failed, pending or none."""
    if offer.photo_id:
        return "stored"
    if offer.photo_note:
        return "failed"
    return "pending" if any(map(is_web_address, photo_addresses(offer.sent))) else "none"


def load_photos(offers: Sequence[Offer]) -> None:
    """Load the offers' `photo`, and their `photo_links` with what came of each."""
    links = OfferPhoto.objects.select_related("source__photo")
    prefetch_related_objects(list(offers), "photo", Prefetch("photo_links", links))


def commonest_failures(most: int = 5) -> list[tuple[str, int]]:
    """Why links have no photo, and how many for each reason."""
    failed = PhotoSource.objects.filter(photo=None).exclude(note="").values_list("note")
    return list(failed.annotate(total=Count("pk")).order_by("-total", "note")[:most])
