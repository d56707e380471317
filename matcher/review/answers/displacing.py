"""Earlier decisions that give way to a curator's new word, and come back when it is undone.

Whoever writes holds `products.LOCK`, and regroups afterwards.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any
from zlib import crc32

from django.db.models import QuerySet

from access.models import User
from catalog.models import Offer
from common.bulk import batches
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.core.text.identity import is_other_product
from matcher.models import Judgement, Question
from matcher.review.questions.items import item_key
from matcher.store.offers import rows_touching
from reviews import amendments
from reviews.models import Decision, ReviewItem
from reviews.selectors import standing_decisions
from reviews.services import Proposal, propose

JUDGED = ("same", "identity", "were_together", "audited_probability", "displaced")
ASKED = ("reopened", "held", "audited_probability")


def clashes_with(ledger: Ledger, offer_ids: Collection[int], *, disputed: int = 0) -> list[Any]:
    """The judgements about these offers that cannot stand beside what the ledger says."""
    rows, clashes = rows_touching(Judgement.objects.all(), offer_ids, *JUDGED), []
    # Where a chain of decisions must break, it breaks at the offer that is in dispute.
    for row in sorted(rows, key=lambda row: (disputed in row[:2], row[:2])):
        if ledger.contradiction(row[0], row[1], same=row[2]):
            clashes.append(row)
        else:
            ledger.record(row[0], row[1], same=row[2])
    return clashes


def in_force() -> QuerySet[Decision]:
    return standing_decisions(names.QUEUE).select_related("item", "curator").order_by("pk")


def decisions_about(pairs: Iterable[Sequence[int]]) -> list[Decision]:
    keys = (item_key(*pair[:2]) for pair in pairs)
    return [each for batch in batches(keys) for each in in_force().filter(item__key__in=batch)]


def seal(*seen: object) -> int:
    """A number for what a curator was shown, to notice that it has changed since."""
    return crc32(repr(seen).encode())


def set_aside(
    clashes: list[Any], earlier: Sequence[Decision], *, curator: User, source: str
) -> list[Any]:
    """Supersede the decisions behind these judgements. Returns the rows that `restore` takes."""
    by_key = {decision.item.key: decision.pk for decision in earlier}
    if earlier:
        amendments.set_aside(kind=names.QUEUE, decisions=earlier, curator=curator, source=source)
    forget(clashes)
    return [[by_key[item_key(*row[:2])], *row] for row in clashes]


def lasting_questions(asked: Iterable[Any]) -> list[Any]:
    """Of rows with an id and ASKED. Ordinary questions come back by themselves, from the scores."""
    return [[*row[:2], *row[3:]] for row in asked if row[3] or row[5] is not None]


def offers_in(receipt: dict[str, Any]) -> set[int]:
    pairs = [*(row[1:3] for row in receipt["set_aside"]), *(r[:2] for r in receipt["questions"])]
    return {offer for pair in pairs for offer in pair}


def restore(receipt: dict[str, Any], ledger: Ledger) -> None:
    """Bring back what gave way, but for what has been decided or replaced since."""
    _reinstate(receipt["set_aside"], ledger)
    _ask_again([row for row in receipt["questions"] if not ledger.settles(*row[:2])])


def forget(pairs: Collection[Sequence[int]]) -> None:
    gone = {tuple(pair[:2]) for pair in pairs}
    rows = rows_touching(Judgement.objects.all(), {pair[0] for pair in gone}, "id")
    for batch in batches(row[2] for row in rows if row[:2] in gone):
        Judgement.objects.filter(pk__in=batch).delete()


def _reinstate(rows: list[Any], ledger: Ledger) -> None:
    offer_ids = {offer for row in rows for offer in row[1:3]}
    judged = set(rows_touching(Judgement.objects.all(), offer_ids))
    offers = Offer.objects.only("title", "gtin").in_bulk(offer_ids)
    restored = {}
    for decision, left, right, *values in rows:
        old = Judgement(left_id=left, right_id=right, **dict(zip(JUDGED, values, strict=True)))
        now = [(offers[pk].title, offers[pk].gtin) for pk in (left, right)]
        if not (
            (left, right) in judged
            or ledger.contradiction(left, right, same=old.same)
            or any(map(is_other_product, old.identity, now))
        ):
            ledger.record(left, right, same=old.same)
            restored[decision] = old
    Judgement.objects.bulk_create(restored.values())
    pairs = {(old.left_id, old.right_id) for old in restored.values()}
    asked = rows_touching(Question.objects.all(), offer_ids, "id")
    Question.objects.filter(pk__in=[row[2] for row in asked if row[:2] in pairs]).delete()
    decisions = Decision.objects.select_related("item").in_bulk(restored)
    amendments.reinstate(kind=names.QUEUE, decisions=list(decisions.values()))


def _ask_again(rows: list[Any]) -> None:
    for left, right, *values in rows:
        defaults = dict(zip(ASKED, values, strict=True))
        Question.objects.update_or_create(left_id=left, right_id=right, defaults=defaults)
    keys = [item_key(*row[:2]) for row in rows]
    items = ReviewItem.objects.filter(kind=names.QUEUE, key__in=keys, first_answer=None)
    propose(kind=names.QUEUE, proposals=[Proposal.of(item) for item in items])
