"""Keeps only the most valuable questions open. The others wait for a place."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from catalog.selectors import suspended_sellers
from common.bulk import batches
from common.bulk_numbers import read_numbers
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


_RANKED = np.dtype(
    [("priority", float), *((n, int) for n in ("pk", "department", "left", "right"))]
)


def ordinary_questions() -> QuerySet[Question]:
    """Audits and reopened pairs are always open."""
    return Question.objects.filter(reopened=False, audited_probability=None)


def top_up(*, departments: Collection[int], of: int) -> None:
    """After a change to the questions of these departments, `of` so many in all."""
    reserved = min(MOST_RESERVED, max(MOST_OPEN // max(of, 1), 1))
    waiting = ordinary_questions().filter(is_open=False).order_by("-priority", "pk")
    if suspended := list(suspended_sellers()):
        waiting = waiting.exclude(Q(left__seller__in=suspended) | Q(right__seller__in=suspended))
    found = [_ranked(waiting[:MOST_OPEN])]
    if len(found[0]) == MOST_OPEN:
        found += [_ranked(waiting.filter(department=each)[:reserved]) for each in departments]
    opened = _ranked(ordinary_questions().filter(is_open=True))
    rows = np.concatenate([opened, *found])
    rows = rows[np.unique(rows["pk"], return_index=True)[1]]
    rows = rows[np.argsort(-rows["priority"], kind="stable")]

    wanted = np.arange(len(rows)) < MOST_OPEN
    for department in np.unique(rows["department"]):
        wanted[np.flatnonzero(rows["department"] == department)[:reserved]] = True
    is_open = np.isin(rows["pk"], opened["pk"])
    sides = np.c_[rows["left"], rows["right"]]
    # The answer that has them, or the next one, sees to those.
    taken = in_other_hands(sides[wanted != is_open].ravel().tolist())
    free = ~np.isin(sides, list(taken)).any(axis=1)
    _close(rows[free & is_open & ~wanted][["pk", "left", "right"]].tolist())
    _open(rows["pk"][free & wanted & ~is_open].tolist())


def _ranked(questions: QuerySet[Question]) -> NDArray[Any]:
    return read_numbers(questions.values_list(*_RANKED.names or ()), _RANKED)


def _open(question_ids: Iterable[int]) -> None:
    for batch in batches(question_ids):
        questions = ordinary_questions().filter(pk__in=batch)
        propose(kind=names.QUEUE, proposals=map(proposal_of, questions.order_by("pk")))
        questions.update(is_open=True)


def _close(rows: list[tuple[int, int, int]]) -> None:
    if not rows:
        return
    in_hand = Q(leased_until__gt=timezone.now()) | Q(is_passed_on=True)
    kept = set(open_items(names.QUEUE).filter(in_hand).values_list("key", flat=True))
    closing = {key: pk for pk, *pair in rows if (key := item_key(*pair)) not in kept}
    withdraw(kind=names.QUEUE, keys=closing)
    for batch in batches(closing.values()):
        ordinary_questions().filter(pk__in=batch).update(is_open=False)
