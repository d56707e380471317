"""Which automatic merges lose their support when answers are undone.

Every answer moves the model a little, so one undo among many answers must unsettle nothing. A merge
lapses when most of what its model had newly learned is undone, or a good part of the answers that
were recent when it was made. The next run then decides about it again.
"""

from datetime import datetime

import numpy as np
from django.db.models import QuerySet

from common.bulk import batches
from engines.versions.models import ModelVersion
from engines.versions.selectors import versions
from matcher import names
from matcher.models import Merge, OfferState
from reviews.history.retractions import is_being_retracted
from reviews.models import UNDONE, Decision, Source

# So many undone answers count even where no model learned them: they also move scores and
# thresholds.
MANY, GOOD_PART = 10, 0.1


def lapse_merges_resting_on(undone: Decision) -> None:
    later = Merge.objects.filter(made_at__gt=undone.created_at).exclude(merge_at=Merge.LAPSED)
    if not (moments := list(later.values_list("made_at", flat=True).distinct())):
        return
    models = versions(names.DECISION_MODEL).exclude(activated_at=None)
    taught = models.filter(created_at__gt=undone.created_at).last()
    at = np.array([moment.timestamp() for moment in moments])
    learned = at > (taught.created_at.timestamp() if taught else np.inf)
    lapsing = learned
    if not is_being_retracted(undone):
        given, gone = _count_answers(at, since=models.filter(created_at__lte=undone.created_at))
        lapsing = (learned & (2 * gone > given)) | (gone >= np.maximum(MANY, GOOD_PART * given))
    for batch in batches(moments[index] for index in np.flatnonzero(lapsing)):
        merges = later.filter(made_at__in=batch)
        OfferState.objects.filter(offer__in=merges.values("offer")).update(grouped=False)
        merges.update(merge_at=Merge.LAPSED)


def _count_answers(at: np.ndarray, *, since: QuerySet[ModelVersion]) -> tuple[np.ndarray, ...]:
    """Of the answers since the newest of these models: how many were in force at each moment, and
    how many of those have been undone. A split, an appeal or a grid is one answer.
    """
    decisions = Decision.objects.filter(item__kind=names.QUEUE).exclude(verdict=UNDONE)
    decisions = decisions.exclude(source=Source.SECOND).exclude(superseded_by__source=Source.SYSTEM)
    if model := since.first():
        decisions = decisions.filter(created_at__gte=model.created_at)
    columns = "batch", "item", "created_at", "superseded_by__created_at"
    # What was set aside and came back has a later row, with its first date.
    spans = {
        batch or (item, start): (_seconds(start), _seconds(end))
        for batch, item, start, end in decisions.order_by("pk").values_list(*columns)
    }
    starts, ends = np.array(list(spans.values())).reshape(-1, 2).T
    ended = np.searchsorted(np.sort(ends), at)
    began = (np.searchsorted(np.sort(each), at) for each in (starts, starts[ends < np.inf]))
    return tuple(count - ended for count in began)


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else np.inf
