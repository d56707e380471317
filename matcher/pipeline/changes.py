"""Which offers changed since they were scored, and whom they should now be compared with."""

import hashlib
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from catalog import products
from catalog.bulk import batches, insert_rows, update_rows
from catalog.models import Offer, Policy
from catalog.products import Cause
from encoders.prints import mark_placeholders, take_prints
from jobs.locks import lock
from jobs.progress import Progress
from matcher.core.candidates import QUERY_BATCH, CandidateIndex
from matcher.core.goods import other_goods
from matcher.core.graph import distinct_keys, no_pairs, positions
from matcher.core.listing import Ints
from matcher.judgements import reconsider_reused_ids
from matcher.listings import id_array, stream_listings
from matcher.models import CatalogState, OfferState
from matcher.pipeline.photos import find_by_photo
from matcher.stored_models import Models
from matcher.work import unscored


@dataclass(frozen=True)
class _Change:
    state: int | None
    offer: int
    revision: int
    text_digest: str
    goods: list[str]


@dataclass(frozen=True)
class Changes:
    offer_ids: Ints
    reworded: Ints  # those among them that need new candidates; a new price does not
    details: list[_Change]

    @classmethod
    def none(cls) -> "Changes":
        return cls(no_pairs(), no_pairs(), [])


def notice_changes(cause: Cause, progress: Progress) -> Changes:
    take_prints(progress)
    mark_placeholders(unscored(Offer.objects.all()))
    _expire_states()
    columns = (
        "revision",
        "match_state__id",
        "match_state__text_digest",
        "match_state__goods",
        "title",
        "gtin",
    )
    rows = list(unscored(Offer.objects.order_by("pk")).values_list("pk", *columns))
    details, reworded, replaced = [], [], []
    for row, listing in zip(rows, stream_listings(id_array(row[0] for row in rows)), strict=True):
        offer, revision, state, old_digest, old_goods, *goods = row
        read = (
            listing.title,
            listing.gtin,
            listing.brand,
            listing.mpn,
            listing.description,
            listing.photo,
        )
        digest = hashlib.blake2b(repr(read).encode(), digest_size=16).hexdigest()
        details.append(_Change(state, offer, revision, digest, goods))
        if digest != old_digest:
            reworded.append(offer)
            if old_goods and other_goods(old_goods, goods):
                replaced.append(offer)
    if reworded:
        with transaction.atomic():
            lock(products.LOCK)
            named = {change.offer: change.goods for change in details}
            reconsider_reused_ids(goods=named, replaced=replaced, cause=cause)
    return Changes(id_array(change.offer for change in details), id_array(reworded), details)


@transaction.atomic
def _expire_states() -> None:
    """Titles read differently under another `append_to_title`, though no seller changed them."""
    state = CatalogState.load()
    appended = Policy.objects.filter(name="append_to_title").order_by("category")
    titles_under = [list(row) for row in appended.values_list("category", "value")]
    if titles_under != state.titles_under:
        OfferState.objects.update(revision=0)
        state.titles_under = titles_under
        state.save()


def find_candidates(offer_ids: Ints, models: Models | None, progress: Progress) -> Ints:
    if not len(offer_ids):
        return no_pairs()
    progress.stage("Finding candidates", len(offer_ids))
    catalog = id_array(Offer.objects.values_list("pk", flat=True))
    index = CandidateIndex(stream_listings(catalog))
    found = []
    for asked, candidates in index.search(positions(catalog, offer_ids)):
        found.append((catalog[asked], catalog[candidates]))
        progress.advance(QUERY_BATCH)
    by_photo = find_by_photo(models.networks.photos if models else None, offer_ids, progress)
    return np.union1d(distinct_keys(found), by_photo)


@transaction.atomic
def record_scored(changes: Changes, *, regroup: Ints) -> None:
    """Note the revisions that the stored scores are for, and which offers now need regrouping."""
    fields = ["offer_id", "revision", "text_digest", "goods", "grouped"]
    rows = [(c.state, c.offer, c.revision, c.text_digest, c.goods, False) for c in changes.details]
    insert_rows(OfferState, fields, (row[1:] for row in rows if row[0] is None))
    update_rows(OfferState, fields, (row for row in rows if row[0] is not None))
    for batch in batches(np.setdiff1d(regroup, changes.offer_ids).tolist()):
        OfferState.objects.filter(offer__in=batch).update(grouped=False)
