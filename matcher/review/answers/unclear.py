"""Pairs that a curator could not tell from what the offers say.

Such a pair has no judgement. Its item is closed, and its question stays as a reopened one, so that
no run asks it anew, as an audit or a check either, and an undo finds it as it was.
"""

import json
from collections.abc import Collection, Sequence
from zlib import crc32

from catalog.models import Offer
from catalog.products import membership
from common.bulk import batches, update_rows
from jobs.locks import lock
from matcher import names
from matcher.models import Question
from matcher.review.missing import check_detail, unclear_about
from matcher.review.questions.items import pair_of
from matcher.store.offers import rows_touching
from matcher.store.pair_table import OFFERS_AT_ONCE
from reviews.models import Decision, ReviewItem, Source
from reviews.services import reopen, withdraw

# In the item's payload: a digest of what its offers said when it was answered.
CONTENT = "content"
_CONTENT = ("title", "description", "brand", "gtin", "mpn", "attributes", "image_link")


def apply_unclear(decisions: Sequence[Decision]) -> None:
    items = [decision.item for decision in decisions]
    for decision in decisions:
        check_detail(decision.detail, pair_of(decision.item))
    contents = _contents(items)
    payloads = [(each.pk, each.payload | {CONTENT: contents[each.pk]}) for each in items]
    update_rows(ReviewItem, ["payload"], payloads)
    pairs = set(map(pair_of, items))
    rows = rows_touching(Question.objects.all(), [pair[0] for pair in pairs], "id")
    asked = {row[:2]: row[2] for row in rows if row[:2] in pairs}
    Question.objects.filter(pk__in=asked.values()).update(reopened=True)
    Question.objects.bulk_create(
        Question(left_id=left, right_id=right, reopened=True) for left, right in pairs - set(asked)
    )


def revert_unclear(decision: Decision) -> None:
    left, right = pair_of(decision.item)
    question = Question.objects.filter(left=left, right=right)
    if not question.exists():
        # Another answer has settled the two products since.
        withdraw(kind=names.QUEUE, keys=[decision.item.key])
    elif decision.superseded_by.source == Source.SYSTEM:
        question.update(audited_probability=None)


def reopen_changed(offer_ids: Collection[int]) -> None:
    """Ask again where an offer says something else now. A new price or stock does not count."""
    for batch in batches(offer_ids, OFFERS_AT_ONCE):
        if _outdated(batch):
            lock(membership.LOCK)
            reopen(kind=names.QUEUE, keys=_outdated(batch))


def _outdated(offer_ids: Collection[int]) -> list[str]:
    items = [decision.item for decision in unclear_about(offer_ids).select_related("item")]
    contents = _contents(items)
    return [item.key for item in items if item.payload.get(CONTENT) != contents[item.pk]]


def _contents(items: Sequence[ReviewItem]) -> dict[int, int]:
    offers = Offer.objects.filter(pk__among=[offer for item in items for offer in pair_of(item)])
    said = {row[0]: row[1:] for row in offers.values_list("pk", *_CONTENT)}
    return {
        item.pk: crc32(
            json.dumps([said[offer] for offer in pair_of(item)], sort_keys=True).encode()
        )
        for item in items
    }
