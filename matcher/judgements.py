"""What a curator's answer does, and what taking it back does."""

from collections.abc import Collection, Sequence

from django.db.models import Q

from catalog.bulk import batches
from catalog.models import Offer
from catalog.products import Cause, release_offers
from jobs.errors import Refused
from matcher import names
from matcher.core.consistency import Ledger
from matcher.core.goods import other_goods
from matcher.listings import rows_touching
from matcher.models import Judgement, Pair, Question
from matcher.questions import drop_questions, item_key
from matcher.regrouping import regroup
from reviews.models import Decision, Source
from reviews.services import reopen

RULED_OUT = -20  # log odds


def ledger_around(offer_ids: Collection[int]) -> Ledger:
    """The decisions about these offers and all that were judged the same as them."""
    ledger, seen, frontier = Ledger(), set(), set(offer_ids)
    while frontier:
        seen |= frontier
        rows = rows_touching(Judgement.objects.all(), frontier, "same")
        for left, right, same in rows:
            ledger.record(left, right, same=same)
        frontier = {offer for row in rows if row[2] for offer in row[:2]} - seen
    return ledger


def explain_contradiction(one: str, other: str, *, same: bool) -> str:
    """Why the verdict `same` cannot stand, given the names of the two offers that rule it out."""
    earlier = "different products" if same else "one product"
    return f"This contradicts earlier decisions, by which {one} and {other} are {earlier}."


def apply_decisions(decisions: Sequence[Decision]) -> None:
    pairs = [_offers_of(decision) for decision in decisions]
    offer_ids = {offer for pair in pairs for offer in pair}
    ledger = ledger_around(offer_ids)
    offers = {
        row[0]: row[1:]
        for batch in batches(offer_ids)
        for row in Offer.objects.filter(pk__in=batch).values_list("pk", "product", "title", "gtin")
    }
    asked = {
        row[:2]: row
        for row in rows_touching(Question.objects.all(), offer_ids, "id", "audited_probability")
    }
    judgements = []
    for decision, (left, right) in zip(decisions, pairs, strict=True):
        same = decision.verdict == names.SAME
        if clash := ledger.contradiction(left, right, same=same):
            titles = (f"“{Offer.objects.get(pk=offer).title}”" for offer in clash)
            raise Refused(explain_contradiction(*titles, same=same))
        ledger.record(left, right, same=same)
        judgements.append(
            Judgement(
                left_id=left,
                right_id=right,
                same=same,
                goods=[offers[left][1:], offers[right][1:]],
                were_together=offers[left][0] == offers[right][0],
                audited_probability=asked[left, right][3] if (left, right) in asked else None,
            )
        )
    Judgement.objects.bulk_create(judgements, batch_size=2000)
    drop_questions([row for pair, row in asked.items() if ledger.settles(*pair)])
    regroup(offer_ids=offer_ids, cause=_cause(decisions))


def revert_decision(decision: Decision) -> None:
    """The pair goes back to how it stood, and waits there for a new answer."""
    left, right = _offers_of(decision)
    judgement = Judgement.objects.get(left=left, right=right)
    judgement.delete()
    undo = decision.superseded_by
    goods_changed = undo.source == Source.SYSTEM
    Question.objects.create(
        left_id=left,
        right_id=right,
        held=goods_changed or not judgement.were_together,
        reopened=True,
        audited_probability=None if goods_changed else judgement.audited_probability,
    )
    regroup(offer_ids=(left, right), cause=_cause([undo]))


def reconsider_reused_ids(
    *, goods: dict[int, list[str]], replaced: Collection[int], cause: Cause
) -> None:
    """Decisions about goods that an id no longer names go back to review.

    `goods` has the title and barcode of each changed offer; `replaced` are those known
    to be other goods.
    """
    release_offers(offer_ids=replaced, cause=cause)
    # Until they are scored again, the old goods' scores must not pull them back in.
    for batch in batches(replaced):
        stale = Pair.objects.filter(Q(left__in=batch) | Q(right__in=batch))
        stale.update(probability=0, text=RULED_OUT)
    outdated = [
        item_key(left, right)
        for left, right, judged in rows_touching(Judgement.objects.all(), goods, "goods")
        if any(
            offer in goods and other_goods(before, goods[offer])
            for offer, before in zip((left, right), judged, strict=True)
        )
    ]
    reopen(kind=names.QUEUE, keys=outdated)


def _offers_of(decision: Decision) -> tuple[int, int]:
    return decision.item.payload["left"], decision.item.payload["right"]


def _cause(decisions: Sequence[Decision]) -> Cause:
    first, last = decisions[0].pk, decisions[-1].pk
    return Cause("decision", str(first) if first == last else f"{first}-{last}")
