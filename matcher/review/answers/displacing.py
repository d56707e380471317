"""Earlier decisions that give way to a curator's new word, and come back when it is undone.

Whoever writes holds `membership.LOCK`, and regroups afterwards.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from access.models import User
from catalog.models import Offer
from common.bulk import BATCH_SIZE, batches
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.core.text.identity import is_other_product
from matcher.models import DisplacedJudgement, DisplacedQuestion, Displacement, Judgement, Question
from matcher.review.answers.contradictions import Judged
from matcher.review.questions.items import item_key
from matcher.store.offers import PairRow, ledger_around, rows_touching
from reviews import amendments
from reviews.models import Decision, ReviewItem
from reviews.services import Proposal, propose


class Asked(NamedTuple):
    """A `Question`, as `drop_questions` takes it."""

    left_id: int
    right_id: int
    pk: int
    reopened: bool
    vetoed: bool
    audited_probability: float | None

    @property
    def pair(self) -> tuple[int, int]:
        return self.left_id, self.right_id


_ASKED = Asked._fields[3:]


def questions_about(offer_ids: Collection[int]) -> list[Asked]:
    return list(map(Asked._make, rows_touching(Question.objects.all(), offer_ids, "id", *_ASKED)))


def set_aside(
    clashes: Sequence[Judged], earlier: Sequence[Decision], *, curator: User, source: str
) -> list[DisplacedJudgement]:
    """Supersede the decisions behind these judgements. Returns what `record` takes."""
    by_key = {decision.item.key: decision for decision in earlier}
    if earlier:
        amendments.set_aside(kind=names.QUEUE, decisions=earlier, curator=curator, source=source)
    forget([each.pair for each in clashes])
    return [
        DisplacedJudgement(decision=by_key[item_key(*each.pair)], **each._asdict())
        for each in clashes
    ]


def record(judgements: Sequence[DisplacedJudgement], asked: Iterable[Asked]) -> Displacement | None:
    """None if there is nothing to bring back."""
    lasting = [each for each in asked if each.reopened or each.audited_probability is not None]
    if not judgements and not lasting:
        return None
    displacement = Displacement.objects.create()
    for each in judgements:
        each.displacement = displacement
    DisplacedJudgement.objects.bulk_create(judgements, batch_size=BATCH_SIZE)
    questions = (
        DisplacedQuestion(
            displacement=displacement, **_values(each, "left_id", "right_id", *_ASKED)
        )
        for each in lasting
    )
    DisplacedQuestion.objects.bulk_create(questions, batch_size=BATCH_SIZE)
    return displacement


def restore(displacement_id: int | None, *, beside: Collection[int] = ()) -> set[int]:
    """Bring back what gave way, but for what has been decided or replaced since.

    Returns the offers concerned, with those `beside` them, whose decisions also count.
    """
    if displacement_id is None:
        return set(beside)
    judgements = DisplacedJudgement.objects.filter(displacement=displacement_id).order_by("pk")
    questions = DisplacedQuestion.objects.filter(displacement=displacement_id).order_by("pk")
    offer_ids = {*beside, *(pk for each in (*judgements, *questions) for pk in each.pair)}
    ledger = ledger_around(offer_ids)
    reinstate(list(judgements), ledger)
    _ask_again([each for each in questions if not ledger.settles(*each.pair)])
    return offer_ids


def forget(pairs: Collection[tuple[int, int]]) -> None:
    _delete(Judgement.objects.all(), set(pairs))


def reinstate(judgements: Sequence[DisplacedJudgement], ledger: Ledger) -> None:
    offer_ids = {offer for each in judgements for offer in each.pair}
    judged = set(rows_touching(Judgement.objects.all(), offer_ids))
    offers = Offer.objects.only("title", "gtin").in_bulk(offer_ids)
    restored = {}
    for old in judgements:
        now = [(offers[pk].title, offers[pk].gtin) for pk in old.pair]
        if not (
            old.pair in judged
            or ledger.contradiction(*old.pair, same=old.same)
            or any(map(is_other_product, old.identity, now))
        ):
            ledger.record(*old.pair, same=old.same)
            restored[old.decision_id] = Judgement(**_values(old, *Judged._fields))
    Judgement.objects.bulk_create(restored.values())
    _delete(Question.objects.all(), {each.pair for each in restored.values()})
    decisions = Decision.objects.select_related("item").in_bulk(restored)
    amendments.reinstate(kind=names.QUEUE, decisions=list(decisions.values()))


def _ask_again(questions: Sequence[DisplacedQuestion]) -> None:
    for each in questions:
        Question.objects.update_or_create(
            left_id=each.left_id, right_id=each.right_id, defaults=_values(each, *_ASKED)
        )
    keys = [item_key(*each.pair) for each in questions]
    items = ReviewItem.objects.filter(kind=names.QUEUE, key__in=keys, first_answer=None)
    propose(kind=names.QUEUE, proposals=[Proposal.of(item) for item in items])


def _delete(table: QuerySet[PairRow], pairs: set[tuple[int, int]]) -> None:
    rows = rows_touching(table, {left for left, _ in pairs}, "id")
    for batch in batches(pk for left, right, pk in rows if (left, right) in pairs):
        table.filter(pk__in=batch).delete()


def _values(source: object, *fields: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in fields}
