"""Which offers changed since they were scored."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from catalog.models import Offer, Policy
from catalog.products import membership
from catalog.products.membership import Cause
from catalog.selectors import unfinished_imports
from common.arrays import Ints
from common.bulk import BATCH_SIZE, batches, put_rows, refresh_statistics
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from jobs.locks import lock
from matcher.core.text.identity import is_other_product
from matcher.engine import ENGINE
from matcher.models import CatalogState, OfferState, OfferTerms
from matcher.names import REVERTED
from matcher.pipeline.candidates import read_offers
from matcher.review.answers.judgements import reconsider_reused_ids
from matcher.store.offers import id_array
from matcher.words.expiry import expire_under_changed_words, word_lists_among


class _Change(NamedTuple):
    offer: int
    revision: int
    text_digest: str
    identity: list[str]


@dataclass(frozen=True)
class Changes:
    offer_ids: Ints
    reworded: Ints  # those among them that need new candidates; a new price does not
    details: list[_Change]
    provisional: bool = False


def notice_changes(cause: Cause, progress: Progress) -> Changes:
    take_prints(progress)
    mark_placeholders(ENGINE.unscored())
    _expire_states()
    expire_under_changed_words()
    half_stored = Q(set_at__in=unfinished_imports().values("arrived_at"))
    return _notice(ENGINE.unscored().exclude(half_stored), cause, progress)


def notice_fresh_offers(offer_ids: list[int], cause: Cause, progress: Progress) -> Changes:
    offers = Offer.objects.filter(pk__among=offer_ids)
    return replace(_notice(offers, cause, progress), provisional=True)


def _notice(offers: QuerySet[Offer], cause: Cause, progress: Progress) -> Changes:
    columns = "pk", "revision", "match_state__text_digest", "match_state__identity", "title", "gtin"
    rows = list(offers.order_by("pk").values_list(*columns).iterator(10 * BATCH_SIZE))
    offer_ids = id_array(row[0] for row in rows)
    details, reworded, replaced, known = [], [], [], {}
    for row, digest in zip(rows, read_offers(offer_ids, progress), strict=True):
        offer, revision, old_digest, old_identity, *identity = row
        details.append(_Change(offer, revision, digest, identity))
        if digest != old_digest:
            reworded.append(offer)
            if old_identity and is_other_product(old_identity, identity):
                replaced.append(offer)
        known[offer] = identity
    if len(rows) > 10 * BATCH_SIZE:
        refresh_statistics(Offer, OfferTerms)
    if reworded:
        other = set(replaced)
        for batch in batches(known, 10 * BATCH_SIZE):
            with transaction.atomic():
                lock(membership.LOCK)
                reconsider_reused_ids(
                    identity={offer: known[offer] for offer in batch},
                    replaced=[offer for offer in batch if offer in other],
                    cause=cause,
                )
    return Changes(offer_ids, id_array(reworded), details)


@transaction.atomic
def _expire_states() -> None:
    """Some scores are out of date though no seller changed anything."""
    lock(membership.LOCK)
    provisional = OfferState.objects.filter(provisional=True)
    provisional.exclude(text_digest=REVERTED).update(text_digest="")
    provisional.update(revision=0, provisional=False)
    # Titles read differently under another `append_to_title`.
    appended = Policy.objects.filter(name="append_to_title").order_by("category")
    titles_under = [list(row) for row in appended.values_list("category", "value")]
    noted = CatalogState.load().titles_under
    titles_under += word_lists_among(noted)
    if titles_under != noted:
        OfferState.objects.update(revision=0)
        CatalogState.note(titles_under=titles_under)


def mark_ungrouped(offer_ids: Ints) -> None:
    for batch in batches(offer_ids.tolist(), 10 * BATCH_SIZE):
        with transaction.atomic():
            lock(membership.LOCK)
            OfferState.objects.filter(offer__among=batch, grouped=True).update(grouped=False)


def record_scored(changes: Changes) -> None:
    """Note the revisions that the stored scores are for. These offers now need regrouping."""
    marks = {"grouped": False} | ({"provisional": True} if changes.provisional else {})
    fields = ["offer_id", "revision", "text_digest", "identity", *marks]
    for batch in batches(changes.details):
        with transaction.atomic():
            lock(membership.LOCK)
            put_rows(OfferState, fields, ((*change, *marks.values()) for change in batch))
    if len(changes.details) > 10 * BATCH_SIZE:
        refresh_statistics(OfferState)
