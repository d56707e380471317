"""Reads photos' looks, which show placeholders, and the keypoints of those that are compared."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db import transaction
from django.db.models import Count, QuerySet

from catalog.models import Offer, OfferPhoto, Photo
from catalog.photos.files import open_photo
from catalog.products.choices import announce
from common.arrays import Arrays
from common.bulk import batches, update_rows
from common.progress import SILENT, Progress
from engines.encoders import tasks
from engines.encoders.core.pictures import look
from engines.encoders.core.placeholders import MANY_PRODUCTS, names_many_products
from engines.encoders.covers import have_reread
from engines.encoders.models import PhotoPrint
from jobs.chunks import spread

if TYPE_CHECKING:
    from engines.encoders.core.local_features import Keypoints

PRINTS_AT_ONCE = 100
TITLES_READ = 500


def take_prints(progress: Progress, offers: QuerySet[Offer] | None = None) -> None:
    """Of these offers' photos, or of all offers'."""
    shown = Offer.objects.all() if offers is None else offers
    further = OfferPhoto.objects.filter(offer__in=shown, position__gt=0).values("source__photo")
    unread = Photo.objects.filter(print=None).values_list("pk", flat=True)
    photos = sorted({*unread.filter(pk__in=shown.values("photo")), *unread.filter(pk__in=further)})
    if photos:
        progress.stage("Reading photos", len(photos))
    chunks = ({"photos": np.array(batch)} for batch in batches(photos, PRINTS_AT_ONCE))
    for result in spread(tasks.read_photos, chunks):
        progress.advance(int(result["taken"]))


def read_chunk(given: Arrays) -> Arrays:
    prints = [_print_of(*photo) for photo in sorted(photo_hashes(given["photos"].tolist()).items())]
    with transaction.atomic():
        PhotoPrint.objects.bulk_create(prints, ignore_conflicts=True)
        _renew_galleries([each.photo_id for each in prints])
    return {"taken": np.array(len(prints))}


def _renew_galleries(photo_ids: Collection[int]) -> None:
    links = OfferPhoto.objects.filter(source__photo__among=photo_ids)
    announce(links.values_list("offer", flat=True))


def _print_of(photo_id: int, sha256: str) -> PhotoPrint:
    seen = look(open_photo(sha256))
    return PhotoPrint(photo_id=photo_id, look=seen, placeholder=not seen)


def mark_placeholders(offers: QuerySet[Offer]) -> int:
    """Look at the pictures that these offers show, and have every engine reread a placeholder's.

    A picture stays one even after sellers replace it, since it has shown what it is.
    Returns how many it found.
    """
    further = OfferPhoto.objects.filter(position__gt=0)
    found = {
        *_shared_looks(Offer.objects.all(), offers, "photo__print", title="title"),
        *_shared_looks(
            further, further.filter(offer__in=offers), "source__photo__print", title="offer__title"
        ),
    }
    for batch in batches(sorted(found)):
        with transaction.atomic():
            prints = PhotoPrint.objects.filter(look__in=batch, placeholder=False)
            have_reread(Offer.objects.filter(photo__in=prints.values("photo")))
            _renew_galleries(list(prints.values_list("photo", flat=True)))
            prints.update(placeholder=True)
    return len(found)


def _shared_looks(every: QuerySet[Any], some: QuerySet[Any], path: str, *, title: str) -> list[str]:
    """Of `some` rows that show a picture, the looks that are shown for many products."""
    look = f"{path}__look"
    looks = some.filter(**{f"{path}__placeholder": False}).values(look)
    uses = every.filter(**{f"{look}__in": looks}).order_by().values(look).annotate(n=Count("pk"))
    titles = every.order_by("pk").values_list(title, flat=True)
    return [
        seen
        for seen in uses.filter(n__gte=MANY_PRODUCTS).values_list(look, flat=True)
        if names_many_products(titles.filter(**{look: seen})[:TITLES_READ])
    ]


def take_keypoints(photo_ids: Collection[int], progress: Progress = SILENT) -> None:
    unread = PhotoPrint.objects.filter(photo__among=photo_ids, keypoints=None).order_by("photo")
    photos = list(unread.values_list("photo", flat=True))
    if photos:
        progress.stage("Reading photos", len(photos))
    chunks = ({"photos": np.array(batch)} for batch in batches(photos, PRINTS_AT_ONCE))
    for result in spread(tasks.find_keypoints, chunks):
        progress.advance(int(result["taken"]))


def keypoints_chunk(given: Arrays) -> Arrays:
    from engines.encoders.core.local_features import Keypoints

    prints = PhotoPrint.objects.filter(photo__in=given["photos"].tolist()).order_by("pk")
    found = [
        (pk, Keypoints.of(open_photo(sha256)).content)
        for pk, sha256 in prints.values_list("pk", "photo__sha256")
    ]
    update_rows(PhotoPrint, ["keypoints"], found)
    return {"taken": np.array(len(found))}


def load_keypoints(photo_ids: Iterable[int]) -> dict[int, "Keypoints"]:
    from engines.encoders.core.local_features import Keypoints

    take_keypoints(photo_ids := list(photo_ids))
    rows = PhotoPrint.objects.filter(photo__among=photo_ids).values_list("photo", "keypoints")
    return {photo: Keypoints(bytes(content or b"")) for photo, content in rows}


def photo_hashes(photo_ids: Collection[int]) -> dict[int, str]:
    return dict(Photo.objects.filter(pk__among=photo_ids).values_list("pk", "sha256"))
