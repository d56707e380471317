"""The answers as evidence: which were one act, which surprise, and how many are still wanted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Max, Q

from catalog.policies.definitions import AUTO
from catalog.policies.services import PolicyBook
from common.arrays import Ints, positions
from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version
from matcher import names
from matcher.core.automation.thresholds import Automation
from matcher.core.model.answers import Answers, strong_evidence
from matcher.models import CatalogState, Judgement, Pair
from matcher.review.questions.items import pair_of
from matcher.store.offers import Offers, keys_of, rows_touching
from reviews.models import Decision
from reviews.second_review.agreement import agreed_items
from reviews.selectors import open_items, standing_decisions

FEWEST_TO_EARN = 10
_PAIR = "item__payload__left", "item__payload__right"


class NewAnswers(NamedTuple):
    """What has happened to the answers since a version was trained."""

    acts: int
    some_undone: bool


def load_answers(offers: Offers) -> Answers:
    batched, acts = _batched()
    among = offers.hold_both(batched)
    seconded = keys_of(agreed_items(names.QUEUE).values_list("payload__left", "payload__right"))
    return Answers(offers.local(batched), acts[among], offers.local(seconded))


def answer_statistics() -> dict[str, Any]:
    """For a version to store, before it reads the answers."""
    return Judgement.objects.aggregate(answers=Count("pk"), last_answer=Max("pk", default=0))


def new_answers(version: ModelVersion) -> NewAnswers:
    last = version.statistics["last_answer"]
    new = Judgement.objects.filter(pk__gt=last)
    keys = keys_of(new.values_list("left", "right"))
    batched, acts = _batched(Q(item__first_offer__in=new.values("left")))
    at = positions(batched, keys)
    return NewAnswers(
        acts=int((at < 0).sum()) + len(np.unique(acts[at[at >= 0]])),
        some_undone=Judgement.objects.filter(pk__lte=last).count() < version.statistics["answers"],
    )


def answers_awaited(version: ModelVersion) -> int:
    """How many new acts it takes to train the next. Fewer where they would earn automation."""
    missing = _answers_missing(version)
    return min(max(missing, FEWEST_TO_EARN), FEWEST_ANSWERS) if missing else FEWEST_ANSWERS


def _answers_missing(version: ModelVersion) -> int:
    return Automation(answers=version.statistics["calibrated_on"]).answers_missing


def _batched(*among: Q) -> tuple[Ints, Ints]:
    rows = list(
        standing_decisions(names.QUEUE)
        .filter(*among)
        .exclude(batch=None)
        .values_list(*_PAIR, "batch")
    )
    keys, first = np.unique(keys_of(rows), return_index=True)
    numbers: dict[object, int] = {}
    return keys, np.array([numbers.setdefault(row[2], len(numbers)) for row in rows], int)[first]


def surprising(decisions: Sequence[Decision]) -> list[Decision]:
    """Those against strong evidence. They hold, and a second curator is asked to agree."""
    by_pair = {pair_of(each.item): each for each in decisions}
    lefts = [pair[0] for pair in by_pair]
    stored = rows_touching(Pair.objects.all(), lefts, "findings", "conflict")
    rows = [row for row in stored if row[:2] in by_pair]
    answered = [by_pair[row[:2]] for row in rows]
    said = np.array([each.verdict == names.SAME for each in answered], bool)
    findings, conflicts = np.array([row[2:] for row in rows], np.int64).reshape(-1, 2).T
    against = [has & (said != same) for has, same in strong_evidence(findings, conflicts)]
    return [answered[at] for at in np.flatnonzero(np.any(against, axis=0))]


class EvidenceWanted(NamedTuple):
    missing: int
    questions: int  # as many of them as the queue can give now


def evidence_wanted(policies: PolicyBook) -> EvidenceWanted | None:
    """What `merge_at=auto` waits for. None unless an answer could be given, and would help."""
    if all(policies.value("merge_at", place) != AUTO for place in policies.places):
        return None
    missing = Automation(**CatalogState.load().automation).answers_missing
    if missing and (version := active_version(names.DECISION_MODEL)):
        # The version is ahead of the state for as long as its run lasts.
        missing = _answers_missing(version)
        missing = missing and max(
            max(missing, answers_awaited(version)) - new_answers(version).acts, 0
        )
    questions = missing and open_items(names.QUEUE).order_by()[:missing].count()
    return EvidenceWanted(missing, questions) if questions else None
