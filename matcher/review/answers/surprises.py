"""Answers that contradict strong evidence. They hold, and a second curator is asked to agree."""

from collections.abc import Sequence

import numpy as np

from matcher import names
from matcher.core.model.answers import strong_evidence
from matcher.models import Pair
from matcher.store.offers import rows_touching
from reviews.models import Decision


def surprising(decisions: Sequence[Decision]) -> list[Decision]:
    by_pair = {(each.item.payload["left"], each.item.payload["right"]): each for each in decisions}
    lefts = [pair[0] for pair in by_pair]
    stored = rows_touching(Pair.objects.all(), lefts, "findings", "conflict")
    rows = [row for row in stored if row[:2] in by_pair]
    answered = [by_pair[row[:2]] for row in rows]
    said = np.array([each.verdict == names.SAME for each in answered], bool)
    findings, conflicts = np.array([row[2:] for row in rows], np.int64).reshape(-1, 2).T
    against = [has & (said != same) for has, same in strong_evidence(findings, conflicts)]
    return [answered[at] for at in np.flatnonzero(np.any(against, axis=0))]
