"""How the answers in force were given: which as one act, and which a second person agreed with."""

from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Max

from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.models import ModelVersion
from matcher import names
from matcher.core.automation.thresholds import ANSWERS_FOR_ANY_TRUST
from matcher.core.clustering.graph import positions
from matcher.core.model.answers import Answers
from matcher.core.offer import Ints
from matcher.models import Judgement
from matcher.store.offers import Offers, keys_of
from reviews.second_review.agreement import agreed_items
from reviews.selectors import standing_decisions

FEWEST_TO_EARN = 10
_PAIR = "item__payload__left", "item__payload__right"


class NewAnswers(NamedTuple):
    """What has happened to the answers since a version was trained."""

    acts: int
    some_undone: bool


def load_answers(offers: Offers) -> Answers:
    batched, acts = _batched()
    held = offers.hold_both(batched)
    seconded = keys_of(agreed_items(names.QUEUE).values_list("payload__left", "payload__right"))
    return Answers(offers.local(batched), acts[held], offers.local(seconded))


def answer_statistics() -> dict[str, Any]:
    """For a version to store, before it reads the answers."""
    return Judgement.objects.aggregate(answers=Count("pk"), last_answer=Max("pk", default=0))


def new_answers(version: ModelVersion) -> NewAnswers:
    last = version.statistics.get("last_answer", 0)
    keys = keys_of(Judgement.objects.filter(pk__gt=last).values_list("left", "right"))
    batched, acts = _batched()
    at = positions(batched, keys)
    return NewAnswers(
        acts=int((at < 0).sum()) + len(np.unique(acts[at[at >= 0]])),
        some_undone=Judgement.objects.filter(pk__lte=last).count()
        < version.statistics.get("answers", 0),
    )


def answers_awaited(version: ModelVersion) -> int:
    """How many new acts it takes to train the next. Fewer where they would earn automation."""
    missing = ANSWERS_FOR_ANY_TRUST - version.statistics.get("calibrated_on", 0)
    return min(max(missing, FEWEST_TO_EARN), FEWEST_ANSWERS) if missing > 0 else FEWEST_ANSWERS


def _batched() -> tuple[Ints, Ints]:
    rows = list(standing_decisions(names.QUEUE).exclude(batch=None).values_list(*_PAIR, "batch"))
    keys, first = np.unique(keys_of(rows), return_index=True)
    numbers: dict[object, int] = {}
    return keys, np.array([numbers.setdefault(row[2], len(numbers)) for row in rows], int)[first]
