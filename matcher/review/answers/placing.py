"""A curator's word on where one offer belongs, as decisions about pairs; and taking it back.

Whoever writes holds `products.LOCK`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from access.models import User
from catalog.products.membership import Cause
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.grouping.ids import KEPT
from matcher.grouping.regrouping import regroup
from matcher.models import Judgement, Question
from matcher.review.answers import displacing
from matcher.review.answers.judgements import ledger_around, regroup_without
from matcher.review.questions.items import proposal_for
from matcher.review.questions.planning import drop_questions
from matcher.store.offers import rows_touching
from reviews import amendments
from reviews.models import Decision, Source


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
    return displacing.decisions_about(_clashes(placement))


def place(placement: Placement, *, curator: User) -> dict[str, Any]:
    """Carry it out, and return the receipt that `unplace` takes."""
    offer_ids, clashes = placement.offer_ids, _clashes(placement)
    earlier = displacing.decisions_about(clashes)
    asked = rows_touching(Question.objects.all(), offer_ids, "id", *displacing.ASKED)
    set_aside = displacing.set_aside(clashes, earlier, curator=curator, source=Source.APPEAL)
    # A question that holds two offers apart until it is answered is answered by this.
    settled = placement.ledger()
    drop_questions([row for row in asked if row[4] and settled.settles(*row[:2])])

    judged = set(rows_touching(Judgement.objects.all(), [placement.offer]))
    detail = {KEPT: placement.leaves[0]} if placement.leaves else {}
    answers: list[amendments.Answer] = [
        (proposal_for(*pair, priority=0, score=0, category=None), verdict, detail)
        for pair, verdict in placement.verdicts().items()
        if pair not in judged
    ]
    batch = uuid4()
    if not amendments.give(kind=names.QUEUE, answers=answers, curator=curator, batch=batch):
        regroup(offer_ids=offer_ids, cause=Cause("decision", "appeal"))
    return {
        "batch": str(batch),
        "offers": sorted(offer_ids),
        "set_aside": set_aside,
        "questions": displacing.lasting_questions(asked),
    }


def unplace(receipt: dict[str, Any], *, curator: User) -> None:
    """Back to how things stood, but for what has been decided or replaced since."""
    given = list(displacing.in_force().filter(batch=receipt["batch"]))
    amendments.set_aside(kind=names.QUEUE, decisions=given, curator=curator)
    displacing.forget([(each.item.payload["left"], each.item.payload["right"]) for each in given])

    offer_ids = {*receipt["offers"], *displacing.offers_in(receipt)}
    displacing.restore(receipt, ledger_around(offer_ids))
    regroup_without(given, offer_ids=offer_ids, cause=Cause("decision", "appeal undone"))


def _clashes(placement: Placement) -> list[Any]:
    return displacing.clashes_with(
        placement.ledger(), placement.offer_ids, disputed=placement.offer
    )
