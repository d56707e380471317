"""Which offers have a real photo, and which photo stands for a product."""

from collections.abc import Sequence

from django.db.models import Case, F, IntegerField, Q, QuerySet, When

from catalog import topics
from catalog.models import Offer, Photo
from catalog.photos.linking import IMPORT_LOCK
from catalog.products import membership
from catalog.products.choices import Chosen
from common.bulk import batches
from engines.encoders.models import PhotoPrint
from jobs import outbox
from jobs.locks import lock

PICTURED = Q(photo__print__placeholder=False, photo_is_wrong=False)
# The id of an offer's photo, or 0 without a real one.
REAL_PHOTO = Case(When(PICTURED, then="photo"), default=0, output_field=IntegerField())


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


def have_reread(showing: QuerySet[Offer]) -> None:
    """Have every engine read these offers again, as their photo has come to count otherwise."""
    lock(IMPORT_LOCK)
    lock(membership.LOCK)
    for offer_ids in batches(showing.values_list("pk", flat=True)):
        outbox.publish(topics.OFFERS_STORED, {"offer_ids": offer_ids})
    showing.update(revision=F("revision") + 1)
