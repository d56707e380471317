"""How much waits for the curators, and how fast they work it off."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from anomalies.names import QUEUE as ANOMALY_QUEUE
from console.overview.charts import Axis, Plot, Share, count_axis, shares
from console.templatetags.numbers import number
from matcher.models import Question
from matcher.names import QUEUE as MATCH_QUEUE
from recall.names import EDGE_QUEUE, PAIR_QUEUE, TAG_QUEUE
from reviews.models import UNDONE, Decision, ReviewItem, Source, Status
from reviews.registry import APPEALS, queue_for, queues

DAY, WEEK = timedelta(days=1), timedelta(days=7)
DAYS_SHOWN = 28


class Waiting(NamedTuple):
    kind: str
    total: int
    new: int
    old: int
    oldest: datetime


@dataclass(frozen=True)
class Backlog:
    kind: str
    name: str
    open: int
    by_age: tuple[int, int, int]  # up to a day, up to a week, older
    bar: list[Share]
    oldest: datetime
    pace: float  # decisions a day
    unopened: int  # questions that will take the place of answered ones

    @property
    def days_to_clear(self) -> int | None:
        return math.ceil((self.open + self.unopened) / self.pace) if self.pace else None


@dataclass(frozen=True)
class DailyDecisions:
    days: list[tuple[date, int]]
    total: int
    plot: Plot


def queue_name(kind: str) -> str:
    names = {
        APPEALS: _("Appeals"),
        MATCH_QUEUE: _("Pairs"),
        ANOMALY_QUEUE: _("Offers"),
        EDGE_QUEUE: _("Edges"),
        TAG_QUEUE: _("Tags"),
        PAIR_QUEUE: _("Similar products"),
    }
    return names.get(kind) or str(queue_for(kind).title)


def curators_decisions() -> QuerySet[Decision]:
    """Those in force that people gave here. A file of labels is nobody's pace."""
    given = Decision.objects.filter(source=Source.CURATOR, superseded_by=None)
    return given.exclude(verdict=UNDONE)


def waiting() -> list[Waiting]:
    """Of the queues that are not clear, the longest first."""
    now = timezone.now()
    items = ReviewItem.objects.filter(status=Status.OPEN, kind__in=[q.kind for q in queues()])
    rows = items.values_list("kind").annotate(
        total=Count("pk"),
        new=Count("pk", filter=Q(created_at__gt=now - DAY)),
        old=Count("pk", filter=Q(created_at__lte=now - WEEK)),
        oldest=Min("created_at"),
    )
    return [Waiting(*row) for row in rows.order_by("-total", "kind")]


def backlogs(rows: list[Waiting]) -> list[Backlog]:
    paces = _paces(timezone.now())
    found = []
    for kind, total, new, old, oldest in rows:
        by_age = new, total - new - old, old
        bar = shares(by_age, rows[0].total)
        unopened = Question.objects.filter(is_open=False).count() if kind == MATCH_QUEUE else 0
        found.append(
            Backlog(
                kind, queue_name(kind), total, by_age, bar, oldest, paces.get(kind, 0), unopened
            )
        )
    return found


def _paces(now: datetime) -> dict[str, float]:
    """Over the last week, or over as many days as the installation has had decisions."""
    first = Decision.objects.aggregate(first=Min("created_at"))["first"] or now
    days = min(max(now - first, DAY), WEEK) / DAY
    recent = curators_decisions().filter(created_at__gt=now - WEEK)
    counts = recent.values_list("item__kind").annotate(total=Count("pk")).order_by()
    return {kind: total / days for kind, total in counts}


def daily_decisions() -> DailyDecisions:
    dates = [timezone.localdate() - ago * DAY for ago in reversed(range(DAYS_SHOWN))]
    recent = curators_decisions().filter(
        created_at__gte=timezone.make_aware(datetime.combine(dates[0], time.min))
    )
    counts = dict(recent.values_list(TruncDate("created_at")).annotate(Count("pk")).order_by())
    days = [(day, counts.get(day, 0)) for day in dates]
    ticks = [(at, short_date(dates[at])) for at in range(DAYS_SHOWN - 1, -1, -WEEK.days)]
    plot = Plot(
        Axis(-0.5, DAYS_SHOWN - 0.5, ticks), count_axis(max(counts.values(), default=0)), height=230
    )
    plot.bar_width = round(0.7 * (plot.x(1) - plot.x(0)), 1)
    plot.bars = [
        plot.mark(at - 0.35, count, 0, f"{short_date(day)}: {number(count)}")
        for at, (day, count) in enumerate(days)
        if count
    ]
    return DailyDecisions(days, sum(counts.values()), plot)


def short_date(day: date) -> str:
    return date_format(day, "MONTH_DAY_FORMAT")
