"""Which offers have a real photo, and what galleries are told of photos."""

from collections.abc import Collection

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, When

from catalog import topics
from catalog.models import Offer
from catalog.photos.linking import IMPORT_LOCK
from catalog.products import membership
from catalog.records.gallery import Look
from common.bulk import batches
from engines.encoders.models import PhotoPrint
from jobs import outbox
from jobs.locks import lock

PICTURED = Q(photo__print__placeholder=False, photo_is_wrong=False)
# The id of an offer's photo, or 0 without a real one.
REAL_PHOTO = Case(When(PICTURED, then="photo"), default=0, output_field=IntegerField())


def looks_of(photo_ids: Collection[int]) -> dict[int, Look]:
    """Of those that were read. A copy of a placeholder is one, wherever it is shown."""
    known = PhotoPrint.objects.filter(look=OuterRef("look"), placeholder=True).exclude(look="")
    prints = PhotoPrint.objects.filter(photo__among=photo_ids)
    rows = prints.values_list("photo", "look", "placeholder", Exists(known))
    return {photo: Look(int(look or "0", 16), any(flags)) for photo, look, *flags in rows}


def have_reread(showing: QuerySet[Offer]) -> None:
    """Have every engine read these offers again, as their photo has come to count otherwise."""
    lock(IMPORT_LOCK)
    lock(membership.LOCK)
    for offer_ids in batches(showing.values_list("pk", flat=True)):
        outbox.publish(topics.OFFERS_STORED, {"offer_ids": offer_ids})
    showing.update(revision=F("revision") + 1)
