"""The photo that stands for a product."""

from collections.abc import Sequence

from catalog.models import Offer, Photo
from catalog.products.choices import Chosen
from engines.encoders.models import PhotoPrint


def placeholders_among(offers: Sequence[Offer]) -> set[int]:
    photos = {offer.photo_id for offer in offers if offer.photo_id}
    prints = PhotoPrint.objects.filter(photo__in=photos, placeholder=True)
    return set(prints.values_list("photo", flat=True))


def cover_photo(
    offers: Sequence[Offer], placeholders: set[int], chosen: Chosen | None = None
) -> Photo | None:
    """The one that a curator chose, else that of the first of its offers to have a real one."""
    shown = (offer.trusted_photo for offer in offers if offer.photo_id not in placeholders)
    return (chosen or Chosen()).photo_or(next(filter(None, shown), None))
