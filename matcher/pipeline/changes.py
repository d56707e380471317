"""Which offers changed since they were scored."""

import json
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from catalog.models import Offer, Policy
from catalog.products import membership
from catalog.products.membership import Cause
from catalog.text import short_hash
from common.arrays import Ints
from common.bulk import BATCH_SIZE, batches, put_rows, refresh_statistics
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from jobs.locks import lock
from matcher.core.graph import no_pairs
from matcher.core.text.identity import is_other_product
from matcher.engine import ENGINE
from matcher.models import CatalogState, OfferState, OfferTerms
from matcher.names import REVERTED
from matcher.pipeline.candidates import read_offers
from matcher.review.answers.judgements import reconsider_reused_ids
from matcher.store.named_products import note_named
from matcher.store.offers import id_array, ids_of
from matcher.words.expiry import expire_under_changed_words, word_lists_among

OFFERS_AT_ONCE = 60_000


@dataclass(frozen=True)
class Changes:
    offer_ids: Ints
    reworded: Ints  # those among them that need new candidates; a new price does not
    # Batches of each offer's id, revision, text digest and identity, as compressed JSON.
    details: list[bytes]
    provisional: bool = False


def notice_changes(cause: Cause, progress: Progress, *, named: list[int] | None = None) -> Changes:
    """Among the `named` offers, or among all."""
    expired = _expire_states() | expire_under_changed_words()
    among = Q() if named is None or expired else Q(pk__among=named)
    take_prints(progress, Offer.objects.filter(among))
    unscored = ENGINE.unscored().values_list("pk")
    offer_ids = ids_of(unscored.filter(among))
    batched = batches(offer_ids.tolist(), OFFERS_AT_ONCE)
    if sum(mark_placeholders(Offer.objects.filter(pk__among=batch)) for batch in batched):
        offer_ids = ids_of(unscored)
    return _notice(offer_ids, cause, progress)


def notice_fresh_offers(offer_ids: list[int], cause: Cause, progress: Progress) -> Changes:
    return replace(_notice(id_array(offer_ids), cause, progress), provisional=True)


def _notice(offer_ids: Ints, cause: Cause, progress: Progress) -> Changes:
    if len(offer_ids):
        progress.stage("Reading offers", len(offer_ids))
    details, reworded = [], [no_pairs()]
    for start in range(0, len(offer_ids), OFFERS_AT_ONCE):
        rows, new_texts = _read(offer_ids[start : start + OFFERS_AT_ONCE], cause, progress)
        details.append(zlib.compress(json.dumps(rows).encode(), 1))
        reworded.append(id_array(new_texts))
    if len(offer_ids) > 10 * BATCH_SIZE:
        refresh_statistics(Offer, OfferTerms)
    return Changes(offer_ids, np.concatenate(reworded), details)


def _read(offer_ids: Ints, cause: Cause, progress: Progress) -> tuple[list[Any], list[int]]:
    """Their details, and those of them that are reworded."""
    columns = "pk", "revision", "match_state__text_digest", "match_state__identity", "for_product"
    offers = Offer.objects.filter(pk__among=offer_ids).order_by("pk")
    rows = list(offers.values_list(*columns, "title", "gtin"))
    digests = []
    for some in read_offers(offer_ids):
        digests += some
        progress.advance(len(some))
    details, reworded, replaced, known, named = [], [], set(), {}, {}
    for row, digest in zip(rows, digests, strict=True):
        offer, revision, old_digest, old_identity, for_product, *identity = row
        digest = short_hash((digest, for_product)) if for_product else digest
        details.append((offer, revision, digest, identity))
        if digest != old_digest:
            reworded.append(offer)
            if for_product:
                named[offer] = for_product
            if old_identity and is_other_product(old_identity, identity):
                replaced.add(offer)
        known[offer] = identity
    if reworded:
        note_named(named, reworded=reworded)
    for batch in batches(known if reworded else (), 10 * BATCH_SIZE):
        with transaction.atomic():
            lock(membership.LOCK)
            reconsider_reused_ids(
                identity={offer: known[offer] for offer in batch},
                replaced=[offer for offer in batch if offer in replaced],
                cause=cause,
            )
    return details, reworded


@transaction.atomic
def _expire_states() -> bool:
    """Whether some scores are out of date though no seller changed anything."""
    lock(membership.LOCK)
    provisional = OfferState.objects.filter(provisional=True)
    provisional.exclude(text_digest=REVERTED).update(text_digest="")
    expired = provisional.update(revision=0, provisional=False)
    # Titles read differently under another `append_to_title`.
    appended = Policy.objects.filter(name="append_to_title").order_by("category")
    titles_under = [list(row) for row in appended.values_list("category", "value")]
    noted = CatalogState.load().titles_under
    titles_under += word_lists_among(noted)
    if titles_under != noted:
        expired += OfferState.objects.update(revision=0)
        CatalogState.note(titles_under=titles_under)
    return expired > 0


def mark_ungrouped(offer_ids: Ints) -> None:
    for batch in batches(offer_ids.tolist(), 10 * BATCH_SIZE):
        with transaction.atomic():
            lock(membership.LOCK)
            OfferState.objects.filter(offer__among=batch, grouped=True).update(grouped=False)


def record_scored(changes: Changes) -> None:
    """Note the revisions that the stored scores are for. These offers now need regrouping."""
    marks = {"grouped": False} | ({"provisional": True} if changes.provisional else {})
    fields = ["offer_id", "revision", "text_digest", "identity", *marks]
    details = (row for packed in changes.details for row in json.loads(zlib.decompress(packed)))
    for batch in batches(details):
        with transaction.atomic():
            lock(membership.LOCK)
            put_rows(OfferState, fields, ((*change, *marks.values()) for change in batch))
    if len(changes.offer_ids) > 10 * BATCH_SIZE:
        refresh_statistics(OfferState)
