"""Keeps only the most valuable questions open. The others wait for a place."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from catalog.selectors import suspended_sellers
from common.bulk import batches
from matcher import names
from matcher.models import Question
from matcher.review.questions.items import item_key, proposal_of
from matcher.store.neighbourhoods import in_other_hands
from reviews.selectors import open_items
from reviews.services import propose, withdraw

# About a curator's day. docs/curating.md states these.
MOST_OPEN = 1000
# As many again are shared among the departments, so that each one's curators have work.
MOST_RESERVED = 100


class _Ranked(NamedTuple):
    priority: float
    pk: int
    department: int
    is_open: bool
    left: int
    right: int


def ordinary_questions() -> QuerySet[Question]:
    """Audits and reopened pairs are always open."""
    return Question.objects.filter(reopened=False, audited_probability=None)


def top_up(*, departments: Collection[int], of: int) -> None:
    """After a change to the questions of these departments, `of` so many in all."""
    reserved = min(MOST_RESERVED, max(MOST_OPEN // max(of, 1), 1))
    waiting = ordinary_questions().filter(is_open=False).order_by("-priority", "pk")
    if suspended := list(suspended_sellers()):
        waiting = waiting.exclude(Q(left__seller__in=suspended) | Q(right__seller__in=suspended))
    rows = _ranked(waiting[:MOST_OPEN])
    if len(rows) == MOST_OPEN:
        for department in departments:
            rows |= _ranked(waiting.filter(department=department)[:reserved])
    rows |= _ranked(ordinary_questions().filter(is_open=True))

    places, opening, closing = Counter[int](), list[_Ranked](), list[_Ranked]()
    for place, row in enumerate(sorted(rows, key=lambda row: (-row.priority, row.pk))):
        places[row.department] += 1
        is_wanted = place < MOST_OPEN or places[row.department] <= reserved
        if is_wanted != row.is_open:
            (opening if is_wanted else closing).append(row)
    # The answer that has them, or the next, sees to those.
    taken = in_other_hands(offer for row in (*opening, *closing) for offer in (row.left, row.right))
    _close([row for row in closing if taken.isdisjoint((row.left, row.right))])
    _open(row.pk for row in opening if taken.isdisjoint((row.left, row.right)))


def _ranked(questions: QuerySet[Question]) -> set[_Ranked]:
    return set(map(_Ranked._make, questions.values_list(*_Ranked._fields)))


def _open(question_ids: Iterable[int]) -> None:
    for batch in batches(question_ids):
        questions = ordinary_questions().filter(pk__in=batch)
        propose(kind=names.QUEUE, proposals=map(proposal_of, questions.order_by("pk")))
        questions.update(is_open=True)


def _close(rows: list[_Ranked]) -> None:
    if not rows:
        return
    in_hand = Q(leased_until__gt=timezone.now()) | Q(is_passed_on=True)
    kept = set(open_items(names.QUEUE).filter(in_hand).values_list("key", flat=True))
    closing = {key: row.pk for row in rows if (key := item_key(row.left, row.right)) not in kept}
    withdraw(kind=names.QUEUE, keys=closing)
    for batch in batches(closing.values()):
        ordinary_questions().filter(pk__in=batch).update(is_open=False)
