"""Which offers changed since they were scored, and whom they should now be compared with."""

import hashlib
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from catalog import products
from catalog.bulk import BATCH_SIZE, batches, insert_rows, update_rows
from catalog.models import Offer
from catalog.products import Cause
from jobs.locks import lock
from jobs.progress import Progress
from matcher.core.candidates import QUERY_BATCH, CandidateIndex
from matcher.core.goods import other_goods
from matcher.core.graph import distinct_keys, no_pairs, positions
from matcher.core.listing import Ints
from matcher.judgements import reconsider_reused_ids
from matcher.listings import id_array, stream_listings
from matcher.models import OfferState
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


def notice_changes(cause: Cause) -> Changes:
    rows = unscored(Offer.objects.all()).values_list(
        "pk",
        "revision",
        "match_state__id",
        "match_state__text_digest",
        "match_state__goods",
        "title",
        "gtin",
        "brand",
        "mpn",
        "description",
    )
    details, reworded, replaced = [], [], []
    for offer, revision, state, old_digest, old_goods, *texts in rows.iterator(BATCH_SIZE):
        digest = hashlib.blake2b("\0".join(texts).encode(), digest_size=16).hexdigest()
        details.append(_Change(state, offer, revision, digest, texts[:2]))
        if digest != old_digest:
            reworded.append(offer)
            if old_goods and other_goods(old_goods, texts[:2]):
                replaced.append(offer)
    if reworded:
        with transaction.atomic():
            lock(products.LOCK)
            goods = {change.offer: change.goods for change in details}
            reconsider_reused_ids(goods=goods, replaced=replaced, cause=cause)
    return Changes(id_array(change.offer for change in details), id_array(reworded), details)


def find_candidates(offer_ids: Ints, progress: Progress) -> Ints:
    if not len(offer_ids):
        return no_pairs()
    progress.stage("Finding candidates", len(offer_ids))
    catalog = id_array(Offer.objects.values_list("pk", flat=True))
    index = CandidateIndex(stream_listings(catalog))
    found = []
    for asked, candidates in index.search(positions(catalog, offer_ids)):
        found.append((catalog[asked], catalog[candidates]))
        progress.advance(QUERY_BATCH)
    return distinct_keys(found)


@transaction.atomic
def record_scored(changes: Changes, *, regroup: Ints) -> None:
    """Note the revisions that the stored scores are for, and which offers now need regrouping."""
    fields = ["offer_id", "revision", "text_digest", "goods", "grouped"]
    rows = [(c.state, c.offer, c.revision, c.text_digest, c.goods, False) for c in changes.details]
    insert_rows(OfferState, fields, (row[1:] for row in rows if row[0] is None))
    update_rows(OfferState, fields, (row for row in rows if row[0] is not None))
    for batch in batches(np.setdiff1d(regroup, changes.offer_ids).tolist()):
        OfferState.objects.filter(offer__in=batch).update(grouped=False)
