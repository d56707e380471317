"""What more review, or another `target_precision`, would bring."""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from catalog.policies.definitions import AUTO
from common.arrays import Floats, Ints
from matcher import names
from matcher.core.asking import choose_pairs
from matcher.core.graph import components, pair_keys
from matcher.evaluation.estimates import Survey
from matcher.grouping.rules import AppliedRules, Rules
from matcher.review.questions.top_up import ordinary_questions
from reviews.models import UNDONE, Decision

TARGETS = (0.9, 0.95, 0.98, 0.99, 0.995)
# Pairs an hour, until the curators have worked long enough to be timed.
USUAL_PACE, TIMED_FROM = 300, timedelta(minutes=10)
LONGEST_PAUSE, ANSWERS_TIMED = timedelta(minutes=3), 2000


class NextHour(NamedTuple):
    pairs: int
    minutes: int  # less than an hour where the questions run out
    duplicates: int
    wrong_merges: int
    is_timed: bool  # the pace is the curators' own
    questions: int  # open and waiting, in all


class Trial(NamedTuple):
    target: float
    duplicates: int  # that it would remove now
    wrong: float  # expected among those


def next_hour() -> NextHour:
    pace = _pace()
    best = ordinary_questions().order_by("-priority").values_list("score", "reason")
    rows = list(best[: pace or USUAL_PACE])
    checks = names.MIXED, names.DOUBTED
    return NextHour(
        pairs=len(rows),
        minutes=round(60 * len(rows) / (pace or USUAL_PACE)),
        duplicates=round(sum(score for score, reason in rows if reason not in checks)),
        wrong_merges=round(sum(1 - score for score, reason in rows if reason in checks)),
        is_timed=bool(pace),
        questions=ordinary_questions().count(),
    )


def _pace() -> int | None:
    given = Decision.objects.filter(item__kind=names.QUEUE, at_desk=True).exclude(verdict=UNDONE)
    recent = given.filter(created_at__gt=timezone.now() - timedelta(days=30))
    rows = sorted(recent.order_by("-pk").values_list("curator", "created_at")[:ANSWERS_TIMED])
    gaps = [
        later - earlier
        for (one, earlier), (other, later) in pairwise(rows)
        if one == other and later - earlier < LONGEST_PAUSE
    ]
    worked = sum(gaps, timedelta())
    return round(len(gaps) * (timedelta(hours=1) / worked)) if worked >= TIMED_FROM else None


def try_targets(survey: Survey, rules: Rules) -> list[Trial]:
    """With `merge_at=auto` everywhere. A stricter target merges nothing new, and parts nothing."""
    offers, graph = survey.offers, survey.graph
    left, right = offers.products[graph.left], offers.products[graph.right]
    imported = offers.products[offers.imported > 0]
    free = ~np.isin(pair_keys(left, right), survey.apart)
    free &= ~(np.isin(left, imported) & np.isin(right, imported))

    def merges(tried: Rules) -> tuple[Ints, Floats]:
        applied = AppliedRules(tried, offers, graph, survey.pairs)
        floors = applied.pair_thresholds
        return choose_pairs(left, right, applied.merge_scores, floors=floors, askable=free)

    # The grouping has other reasons too, so what it has left apart would stay apart.
    refused, trials = merges(rules)[0], []
    for target in sorted({*TARGETS, rules.policies.value("target_precision")}):
        policies = rules.policies.overridden({"merge_at": AUTO, "target_precision": str(target)})
        pairs, scores = merges(rules.under(policies))
        new = ~np.isin(pairs, refused)
        count = len(offers.ids)
        removed = count - len(np.unique(components(count, left[pairs[new]], right[pairs[new]])))
        error = (1 - scores[new]).mean() if removed else 0
        trials.append(Trial(target, removed, round(float(removed * error), 1)))
    return trials
