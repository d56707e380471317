"""A product's photos: its offers' main ones first, without copies or placeholders."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from catalog.models import Offer, OfferPhoto, Photo
from common.bulk import attach_related

MOST_PHOTOS = 12
# Of the 256 bits of two looks. Saving a picture anew, or smaller, changes a few.
SAME_PICTURE = 10


class Look(NamedTuple):
    bits: int
    is_placeholder: bool


class Shown(NamedTuple):
    photo: Photo
    offer: Offer | None  # None for a curator's choice


# Higher packages add theirs: each tells what it has seen of some photos.
LOOK_FINDERS: list[Callable[[Collection[int]], Mapping[int, Look]]] = []


def looks_of(photo_ids: Collection[int]) -> dict[int, Look]:
    finders = LOOK_FINDERS if photo_ids else ()
    return {photo: look for find in finders for photo, look in find(photo_ids).items()}


def further_photos(offers: Collection[Offer]) -> defaultdict[int, list[Photo]]:
    """By offer."""
    links = OfferPhoto.objects.filter(offer__among=[offer.pk for offer in offers], position__gt=0)
    fetched = list(links.exclude(source__photo=None).select_related("source"))
    attach_related([link.source for link in fetched], "photo")
    found: defaultdict[int, list[Photo]] = defaultdict(list)
    for link in fetched:
        found[link.offer_id] += filter(None, [link.source.photo])
    return found


def photos_of(offers: Sequence[Offer], further: Mapping[int, Sequence[Photo]]) -> list[Shown]:
    """Each once, but for those that a curator called wrong."""
    main = [Shown(photo, offer) for offer in offers if (photo := offer.trusted_photo)]
    more = [Shown(photo, offer) for offer in offers for photo in further.get(offer.pk, ())]
    rejected = {offer.rejected_photo_id for offer in offers}
    found: dict[int, Shown] = {}
    for each in (*main, *(each for each in more if each.photo.pk not in rejected)):
        found.setdefault(each.photo.pk, each)
    return list(found.values())


def choose_gallery(
    candidates: Sequence[Shown],
    looks: Mapping[int, Look],
    *,
    chosen: Photo | None,
    published: Sequence[str],
    rank: Callable[[Offer], int],
) -> list[Shown]:
    """Published photos keep their places, unless a better source has come."""
    places = {sha256: place for place, sha256 in enumerate(published)}

    def order(each: Shown) -> tuple[int, int]:
        return rank(each.offer) if each.offer else 0, places.get(each.photo.sha256, len(places))

    gallery = [Shown(chosen, None)] if chosen else []
    for each in sorted(candidates, key=order):
        look = looks.get(each.photo.pk)
        if len(gallery) == MOST_PHOTOS or (look and look.is_placeholder):
            continue
        if not any(_are_alike(each.photo, kept.photo, looks) for kept in gallery):
            gallery.append(each)
    return gallery


def _are_alike(one: Photo, other: Photo, looks: Mapping[int, Look]) -> bool:
    if one.pk not in looks or other.pk not in looks:
        return one.pk == other.pk
    return (looks[one.pk].bits ^ looks[other.pk].bits).bit_count() <= SAME_PICTURE
