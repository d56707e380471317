"""A curator's word on where one offer belongs, as decisions about pairs; and undoing that.

Whoever writes holds `membership.LOCK`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast
from uuid import UUID

from access.models import User
from catalog.products.membership import Cause
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.grouping.ids import KEPT
from matcher.grouping.regrouping import regroup
from matcher.models import Displacement, Judgement
from matcher.review.answers import displacing
from matcher.review.answers.contradictions import Judged, clashes_with, decisions_about, in_force
from matcher.review.answers.judgements import regroup_without
from matcher.review.questions.items import pair_of, proposal_for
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
    return decisions_about(_clashes(placement))


def place(placement: Placement, *, appeal: Decision, batch: UUID) -> Displacement | None:
    """Carry out the decision on an appeal, as a batch of decisions about pairs."""
    curator, clashes = cast("User", appeal.curator), _clashes(placement)
    earlier = decisions_about(clashes)
    asked = displacing.questions_about(placement.offer_ids)
    set_aside = displacing.set_aside(clashes, earlier, curator=curator, source=Source.APPEAL)
    # A question that keeps two offers apart until it is answered is answered by this.
    settled = placement.ledger()
    drop_questions([each for each in asked if each.vetoed and settled.settles(*each.pair)])

    judged = set(rows_touching(Judgement.objects.all(), [placement.offer]))
    detail = {KEPT: placement.leaves[0]} if placement.leaves else {}
    answers: list[amendments.Answer] = [
        (proposal_for(*pair, priority=0, score=0, category=None), verdict, detail)
        for pair, verdict in placement.verdicts().items()
        if pair not in judged
    ]
    if not amendments.give(kind=names.QUEUE, answers=answers, curator=curator, batch=batch):
        regroup(offer_ids=placement.offer_ids, cause=Cause.decided(appeal.pk))
    return displacing.record(set_aside, asked)


def unplace(
    offer_ids: Collection[int], *, undo: Decision, batch: UUID, displaced_id: int | None
) -> None:
    """Back to how things stood, but for what has been decided or replaced since."""
    given = list(in_force().filter(batch=batch))
    amendments.set_aside(kind=names.QUEUE, decisions=given, curator=cast("User", undo.curator))
    displacing.forget([pair_of(each.item) for each in given])
    concerned = displacing.restore(displaced_id, beside=offer_ids)
    regroup_without(given, offer_ids=concerned, cause=Cause.decided(undo.pk))


def _clashes(placement: Placement) -> list[Judged]:
    return clashes_with(placement.ledger(), placement.offer_ids, disputed=placement.offer)
