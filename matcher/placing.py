"""A curator's word on where one offer belongs, as decisions about pairs; and taking it back.

Whoever writes holds `products.LOCK`.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.db.models import QuerySet

from access.models import User
from catalog.bulk import batches
from catalog.models import Offer
from catalog.products import Cause
from matcher import names
from matcher.core.consistency import Ledger
from matcher.core.goods import other_goods
from matcher.judgements import ledger_around
from matcher.listings import rows_touching
from matcher.models import Judgement, Question
from matcher.questions import drop_questions, item_key, proposal_for
from matcher.regrouping import regroup
from reviews import amendments
from reviews.models import Decision, ReviewItem
from reviews.selectors import standing_decisions
from reviews.services import Proposal, propose

_JUDGED = ("same", "goods", "were_together", "audited_probability")
_ASKED = ("reopened", "held", "audited_probability")


@dataclass(frozen=True)
class Placement:
    """An offer, the products that it is one with, each as its offers, and the offers it is not."""

    offer: int
    joins: Sequence[Sequence[int]] = ()
    leaves: Sequence[int] = ()

    @property
    def offer_ids(self) -> set[int]:
        return {self.offer, *self.leaves, *(other for group in self.joins for other in group)}

    def ledger(self) -> Ledger:
        ledger = Ledger()
        for other in self.offer_ids - {self.offer}:
            ledger.record(self.offer, other, same=other not in self.leaves)
        return ledger

    def verdicts(self) -> dict[tuple[int, int], str]:
        # One "same" joins a whole product. "Different" parts only the two, and the scores could
        # then keep the offer and put the other out, so it is said of each.
        said = {group[0]: names.SAME for group in self.joins if group}
        said |= dict.fromkeys(self.leaves, names.DIFFERENT)
        return {(min(self.offer, o), max(self.offer, o)): verdict for o, verdict in said.items()}


def contradicted(placement: Placement) -> list[Decision]:
    """The decisions in force that would have to give way."""
    return _standing(_clashes(placement))


def place(placement: Placement, *, curator: User) -> dict[str, Any]:
    """Carry it out, and return the receipt that `unplace` takes."""
    offer_ids, clashes = placement.offer_ids, _clashes(placement)
    earlier = {decision.item.key: decision for decision in _standing(clashes)}
    asked = rows_touching(Question.objects.all(), offer_ids, "id", *_ASKED)
    amendments.set_aside(kind=names.QUEUE, decisions=list(earlier.values()), curator=curator)
    _forget(clashes)
    # A question that holds two offers apart until it is answered is answered by this.
    settled = placement.ledger()
    drop_questions([row for row in asked if row[4] and settled.settles(*row[:2])])

    judged = set(rows_touching(Judgement.objects.all(), [placement.offer]))
    answers: list[amendments.Answer] = [
        (proposal_for(*pair, priority=0, score=0, category=None), verdict, {})
        for pair, verdict in placement.verdicts().items()
        if pair not in judged
    ]
    batch = uuid4()
    if not amendments.give(kind=names.QUEUE, answers=answers, curator=curator, batch=batch):
        regroup(offer_ids=offer_ids, cause=Cause("decision", "appeal"))
    return {
        "batch": str(batch),
        "offers": sorted(offer_ids),
        "set_aside": [[earlier[item_key(*row[:2])].pk, *row] for row in clashes],
        # Ordinary questions follow from the scores, and come back by themselves.
        "questions": [[*row[:2], *row[3:]] for row in asked if row[3] or row[5] is not None],
    }


def unplace(receipt: dict[str, Any], *, curator: User) -> None:
    """Back to how things stood, but for what has been decided or replaced since."""
    given = list(_in_force().filter(batch=receipt["batch"]))
    amendments.set_aside(kind=names.QUEUE, decisions=given, curator=curator)
    _forget([(each.item.payload["left"], each.item.payload["right"]) for each in given])

    offer_ids = {*receipt["offers"], *(pk for row in receipt["set_aside"] for pk in row[1:3])}
    ledger = ledger_around(offer_ids)
    _reinstate(receipt["set_aside"], ledger, offer_ids)
    _ask_again([row for row in receipt["questions"] if not ledger.settles(*row[:2])])
    regroup(offer_ids=offer_ids, cause=Cause("decision", "appeal undone"))


def _clashes(placement: Placement) -> list[Any]:
    rows = rows_touching(Judgement.objects.all(), placement.offer_ids, *_JUDGED)
    ledger, clashes = placement.ledger(), []
    # Where a chain of decisions must break, it breaks at the offer that is in dispute.
    for row in sorted(rows, key=lambda row: (placement.offer in row[:2], row[:2])):
        if ledger.contradiction(row[0], row[1], same=row[2]):
            clashes.append(row)
        else:
            ledger.record(row[0], row[1], same=row[2])
    return clashes


def _in_force() -> QuerySet[Decision]:
    return standing_decisions(names.QUEUE).select_related("item", "curator").order_by("pk")


def _standing(pairs: Iterable[Sequence[int]]) -> list[Decision]:
    keys = (item_key(*pair[:2]) for pair in pairs)
    return [each for batch in batches(keys) for each in _in_force().filter(item__key__in=batch)]


def _forget(pairs: Collection[Sequence[int]]) -> None:
    gone = {tuple(pair[:2]) for pair in pairs}
    rows = rows_touching(Judgement.objects.all(), {pair[0] for pair in gone}, "id")
    for batch in batches(row[2] for row in rows if row[:2] in gone):
        Judgement.objects.filter(pk__in=batch).delete()


def _reinstate(rows: list[Any], ledger: Ledger, offer_ids: Collection[int]) -> None:
    judged = set(rows_touching(Judgement.objects.all(), offer_ids))
    offers = Offer.objects.only("title", "gtin").in_bulk(offer_ids)
    restored = {}
    for decision, left, right, *values in rows:
        old = Judgement(left_id=left, right_id=right, **dict(zip(_JUDGED, values, strict=True)))
        now = [(offers[pk].title, offers[pk].gtin) for pk in (left, right)]
        if not (
            (left, right) in judged
            or ledger.contradiction(left, right, same=old.same)
            or any(map(other_goods, old.goods, now))
        ):
            ledger.record(left, right, same=old.same)
            restored[decision] = old
    Judgement.objects.bulk_create(restored.values())
    decisions = Decision.objects.select_related("item").in_bulk(restored)
    amendments.reinstate(kind=names.QUEUE, decisions=list(decisions.values()))


def _ask_again(rows: list[Any]) -> None:
    for left, right, *values in rows:
        defaults = dict(zip(_ASKED, values, strict=True))
        Question.objects.update_or_create(left_id=left, right_id=right, defaults=defaults)
    keys = [item_key(*row[:2]) for row in rows]
    items = ReviewItem.objects.filter(kind=names.QUEUE, key__in=keys, first_answer=None)
    proposals = [Proposal.of(item) for item in items]
    propose(kind=names.QUEUE, proposals=proposals)
