"""Photos, and their addresses, that no offer shows and that nothing could bring back.

A photo goes in two steps, a week apart: an import stores its photos well before the offers that
name them, and meeting a photo again takes its mark away.
"""

import json
import logging
from collections.abc import Iterator
from datetime import timedelta
from itertools import product
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import PROTECT, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.corrections import Marks
from catalog.models import ImportChunk, OfferPhoto, Photo, PhotoSource
from catalog.photos.files import SIZES, file_name
from catalog.photos.linking import IMPORT_LOCK
from common.bulk import batches
from jobs.locks import lock
from publishing.models import Version
from publishing.records import PHOTO_PATH

logger = logging.getLogger(__name__)

# docs/operations.md states this.
KEEP_UNUSED = timedelta(days=7)
# Their files are deleted inside a transaction, which on SQLite keeps every writer waiting.
_PHOTOS_AT_ONCE = 100


def remove_unused_photos(*, dry_run: bool) -> tuple[int, int]:
    """How many addresses, and how many photos."""
    addresses = _remove_addresses(dry_run=dry_run)
    now, unused = timezone.now(), Photo.objects.filter(~_is_named())
    if not dry_run:
        _mark(Photo.objects.filter(_is_named(), unused_since__isnull=False), None)
        _mark(unused.filter(unused_since=None), now)
    ripe = unused.filter(unused_since__lt=now - KEEP_UNUSED)
    keys = {PHOTO_PATH.format(sha256): pk for pk, sha256 in ripe.values_list("pk", "sha256")}
    if keys:
        # The feed's readers may ask for any photo that a kept change names.
        for path in Version.objects.values_list("record__photo", flat=True).iterator():
            keys.pop(path, None)
        marks = (Marks(*entry["marks"][0]) for entry in _revertible_changes("marks"))
        rejected = {each.rejected_photo_id for each in marks}
        keys = {path: pk for path, pk in keys.items() if pk not in rejected}
    if dry_run:
        return addresses, len(keys)
    going = batches(keys.values(), _PHOTOS_AT_ONCE)
    return addresses, sum(_remove_photos(ripe.filter(pk__in=batch)) for batch in going)


def _remove_addresses(*, dry_run: bool) -> int:
    unlinked = PhotoSource.objects.filter(~Exists(OfferPhoto.objects.filter(source=OuterRef("pk"))))
    keys = set(unlinked.values_list("pk", flat=True))
    if not keys:
        return 0
    read_until = ImportChunk.objects.aggregate(last=Max("pk"))["last"] or 0
    keys.difference_update(_restorable(after=0))
    if dry_run:
        return len(keys)
    removed = 0
    for batch in batches(sorted(keys)):
        with transaction.atomic():
            lock(IMPORT_LOCK)
            still = set(batch).difference(_restorable(after=read_until))
            removed += unlinked.filter(pk__in=still).delete()[0]
    return removed


def _restorable(*, after: int) -> Iterator[int]:
    """The sources that reverting an import would give back to its offers."""
    for entry in _revertible_changes("sources", after=after):
        yield from entry["sources"]


def _revertible_changes(key: str, *, after: int = 0) -> Iterator[dict[str, Any]]:
    chunks = ImportChunk.objects.filter(
        pk__gt=after, kind=ImportChunk.Kind.CHANGED, entries__contains=f'"{key}"'
    )
    for text in chunks.values_list("entries", flat=True).iterator(chunk_size=10):
        yield from (entry for entry in json.loads(text) if key in entry)


def _is_named() -> Q:
    """By any row that protects it, so that a new table with photos needs no change here."""
    named = Q()
    relations: Any = Photo._meta.get_fields(include_hidden=True)
    for relation in relations:
        if getattr(relation, "on_delete", None) is PROTECT:
            rows = relation.related_model._base_manager
            named |= Q(Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    return named


def _mark(photos: QuerySet[Photo], since: object) -> None:
    for batch in batches(list(photos.values_list("pk", flat=True))):
        Photo.objects.filter(pk__in=batch).update(unused_since=since)


@transaction.atomic
def _remove_photos(photos: QuerySet[Photo]) -> int:
    # Whoever meets one of them again waits for these locks, and then stores it anew.
    going = dict(photos.select_for_update(skip_locked=True).values_list("pk", "sha256"))
    Photo.objects.filter(pk__in=going).delete()
    try:
        for sha256, size in product(going.values(), SIZES):
            default_storage.delete(file_name(sha256, size))
    except Exception:  # rolling back would bring back rows whose files are gone
        logger.exception("Some photos' files are left for the search for orphans")
    return len(going)
