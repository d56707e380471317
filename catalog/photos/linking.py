"""Ties offers to the sources of their photos, and keeps `Offer.photo` in step with them.

Callers hold IMPORT_LOCK, so no offer can be tied to a source in the moment that it is settled.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.utils import timezone

from catalog import topics
from catalog.models import Offer, OfferPhoto, PhotoSource
from catalog.photos.addresses import host_of
from catalog.photos.files import photo_ids
from catalog.photos.local import LocalPhoto
from catalog.photos.work import JOB
from catalog.products import membership
from catalog.text import short_hash
from common.bulk import batches, insert_rows, rows_among, update_rows
from jobs import outbox
from jobs.locks import lock
from jobs.services import request_job

IMPORT_LOCK = "catalog.import"


class Source(NamedTuple):
    id: int
    photo_id: int | None
    note: str


def find_sources(addresses: Iterable[str], *, local: Mapping[str, LocalPhoto]) -> dict[str, Source]:
    """Each address's source. A web address that is new waits to be fetched."""
    # A path means other files in other folders, and on other days.
    keys = {short_hash((address, *local.get(address, ()))): address for address in addresses}
    found = _stored_sources(keys)
    new = {key: address for key, address in keys.items() if key not in found}
    photos = photo_ids({local[address].sha256 for address in new.values() if address in local})
    now = timezone.now()
    rows = []
    for key, address in new.items():
        sha256, note = local.get(address, LocalPhoto())
        due_at = None if address in local else now
        rows.append((key, address, host_of(address), photos.get(sha256), note, 0, due_at))
    fields = ("key", "address", "host", "photo_id", "note", "attempts", "due_at")
    insert_rows(PhotoSource, fields, rows)
    if any(address not in local for address in new.values()):
        request_job(kind=JOB)
    found.update(_stored_sources(new))
    return {address: found[key] for key, address in keys.items()}


def link_offers(sources: Mapping[int, Sequence[Source]], *, replacing: Collection[int]) -> None:
    """Give each offer its sources, in order, after taking the old ones from `replacing`."""
    OfferPhoto.objects.filter(offer_id__in=replacing).delete()
    insert_rows(
        OfferPhoto,
        ("offer_id", "position", "source_id"),
        [
            (offer, position, source.id)
            for offer, listed in sources.items()
            for position, source in enumerate(listed)
        ],
    )


def pass_to_offers(source_ids: Collection[int]) -> None:
    """Copy what became of these sources to the offers whose main photo they are."""
    named = OfferPhoto.objects.filter(source_id__in=source_ids)
    further = named.filter(position__gt=0).exclude(source__photo=None)
    for offer_ids in batches(sorted(set(further.values_list("offer", flat=True)))):
        outbox.publish(topics.PHOTOS_FETCHED, {"offer_ids": offer_ids})
    links = named.filter(position=0).values_list(
        "offer_id",
        *("source__photo_id", "source__note"),
        *("offer__revision", "offer__photo_id", "offer__rejected_photo_id"),
    )
    if not links.exists():
        return
    # Regrouping writes the same rows in another order; together they would deadlock.
    lock(membership.LOCK)
    for batch in batches(list(links)):
        update_rows(
            Offer,
            ("photo_id", "photo_note", "revision", "photo_is_wrong"),
            [
                (pk, new, note, revision + (new != old), new is not None and new == rejected)
                for pk, new, note, revision, old, rejected in batch
            ],
        )
        if changed := [pk for pk, new, _, _, old, _ in batch if new != old]:
            outbox.publish(topics.OFFERS_STORED, {"offer_ids": changed})


def _stored_sources(keys: Iterable[str]) -> dict[str, Source]:
    rows = PhotoSource.objects.values_list("key", "pk", "photo_id", "note")
    return {row[0]: Source(*row[1:]) for row in rows_among(rows, "key", keys)}
