"""Brings the published catalog up to the working one, and tells the feed."""

import time
from collections.abc import Iterable, Sequence
from functools import partial

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from catalog.families.updating import update_families
from catalog.models import Offer, Variant
from catalog.policies.services import PolicyBook, load_policies
from catalog.records.barcodes import rivals_for
from catalog.records.brands import note_spellings
from catalog.selectors import shown
from common.bulk import batches, go_by_indexes, insert_rows, keep_statistics, update_rows
from common.progress import SILENT, Progress
from jobs import outbox
from publishing import backlog, upkeep
from publishing.clusters import Cluster, Entry, live_clusters
from publishing.differences import differences_in, live_under
from publishing.isolation import sole_publisher
from publishing.models import Change, OfferVersion, PublishedOffer, Version
from publishing.stored_records import Edition, store_parts
from publishing.working import records_of

# SQLite has one write lock and no queue for it: a waiting curator tries ten times a second.
_WORK_SECONDS, _REST_SECONDS = 1.0, 0.12


def publish_waiting(progress: Progress = SILENT) -> None:
    """Publish all that has happened so far, with or without a worker."""
    outbox.drain()
    publish_backlog(progress=progress)
    outbox.drain()


def publish_now(product_keys: Iterable[int]) -> None:
    """For a page that is about to show what a curator has changed."""
    backlog.note(backlog.Scope.PRODUCTS, product_keys)
    publish_batch()


def publish_backlog(*, progress: Progress) -> None:
    upkeep.do_if_due()
    if not backlog.fits_one_batch():
        progress.stage("Publishing products")
    rested_at = time.monotonic()
    while (compared := publish_batch()) is not None:
        progress.advance(compared)
        keep_statistics(Version, PublishedOffer, Change, OfferVersion, Variant)
        if connection.vendor == "sqlite" and time.monotonic() - rested_at > _WORK_SECONDS:
            time.sleep(_REST_SECONDS)
            rested_at = time.monotonic()


def publish_batch() -> int | None:
    """Compare one batch of the backlog, and return its size. None if nothing waits."""
    with sole_publisher():
        go_by_indexes()
        if (keys := backlog.take_batch()) is None:
            return None
        policies = load_policies()
        live = live_under(policies)
        clusters = live_clusters(
            _with_those_concerned(keys, policies), live=live, policies=policies
        )
        _append(clusters)
        _place_offers([entry for cluster in clusters for entry in cluster])
    return len(keys)


def _with_those_concerned(keys: set[int], policies: PolicyBook) -> set[int]:
    """Note what these products say of brands and families. That, and their barcodes, can change
    the records of others.
    """
    offers = shown(Offer.objects.filter(product__among=keys)).exclude(brand="", gtin="")
    rows = list(offers.values_list("seller", "brand", "gtin"))
    backlog.note_brands(note_spellings((seller, brand) for seller, brand, _ in rows))
    compose = partial(records_of, policies=policies)
    others = update_families(keys, compose=compose, live=live_under(policies))
    others |= rivals_for({barcode for *_, barcode in rows if barcode})
    if not (others := others - keys):
        return keys
    # One that was never published has its turn yet to come.
    published = Version.objects.filter(until=None, product_key__among=others)
    return keys.union(published.values_list("product_key", flat=True))


def _append(clusters: Sequence[Cluster]) -> None:
    number = Change.objects.aggregate(last=Max("pk"))["last"] or 0
    now = timezone.now()
    changes = []
    begun: dict[int, int] = {}
    for cluster in clusters:
        found = differences_in(cluster)
        for each in found:
            number += 1
            version = begun.setdefault(each.product_key, number)
            changes.append((number, each.type, version, each.details, each is found[-1], now))
    entries = [entry for cluster in clusters for entry in cluster if entry.key in begun]
    update_rows(
        Version, ["until"], [(e.version_key, begun[e.key]) for e in entries if e.version_key]
    )
    short = store_parts(
        {
            e.key: Edition(begun[e.key], e.after, [o.pk for o in e.offers], not e.version_key)
            for e in entries
        }
    )
    columns = ["id", "product_key", "public_id"]
    insert_rows(
        Version,
        [*columns, "redirect_key", "record"],
        [
            (begun[e.key], e.key, e.public_id, e.redirect_key, short[e.key])
            for e in entries
            if e.after
        ],
    )
    insert_rows(
        Version, columns, [(begun[e.key], e.key, e.public_id) for e in entries if not e.after]
    )
    insert_rows(
        Change, ["id", "type", "version_key", "details", "closes_group", "published_at"], changes
    )


def _place_offers(entries: Sequence[Entry]) -> None:
    """An offer can change category with no change to its product's record."""
    before = {(pk, e.key, category) for e in entries for pk, category in e.published.items()}
    after = {(offer.pk, e.key, offer.category_id) for e in entries for offer in e.offers}
    for batch in batches(row[0] for row in before - after):
        PublishedOffer.objects.filter(pk__in=batch).delete()
    insert_rows(PublishedOffer, ["id", "product_key", "category_key"], sorted(after - before))
