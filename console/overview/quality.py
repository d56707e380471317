"""How much of matching is automatic, and how good it is."""

from collections import deque
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Count, F, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.selectors import unreverted
from console.overview.charts import Axis, Plot, Share, count_axis, share_axis, shares
from console.overview.workload import short_date
from console.selectors import CatalogMetrics
from console.templatetags.numbers import threshold
from engines.versions.curves import has_enough_labels
from engines.versions.models import ModelVersion
from engines.versions.selectors import versions
from matcher import names
from matcher.models import Judgement
from matcher.review.questions.audit_results import AUDITS_THAT_COUNT, answered_audits
from matcher.review.questions.items import item_key
from reviews.second_review.agreement import share_interval
from reviews.selectors import standing_decisions

AUDITS_READ = 2000
AUDIT_DAYS_SHOWN = 30
VERSIONS_SHOWN = 40


@dataclass(frozen=True)
class Merges:
    """A product of n offers took n - 1 merges."""

    automatic: int
    by_curators: int
    imported: int

    @property
    def automatic_share(self) -> float | None:
        made_here = self.automatic + self.by_curators
        return self.automatic / made_here if made_here else None

    @property
    def bar(self) -> list[Share]:
        return shares((self.automatic, self.by_curators), self.automatic + self.by_curators)


class AuditedDay(NamedTuple):
    """The audits that counted at its end."""

    day: date
    audits: int
    precision: float
    low: float
    high: float


class Learnt(NamedTuple):
    number: int
    labels: int
    f1: float


def merges(catalog: CatalogMetrics) -> Merges:
    adopted = unreverted().exclude(imported_product=None)
    groups = adopted.values("imported_product", "product").annotate(size=Count("pk"))
    imported = int(groups.aggregate(merges=Sum(F("size") - 1, default=0))["merges"])
    made_here = catalog.offers - catalog.products - imported
    # Confirming offers that were together already, as an audit does, merges nothing.
    by_curators = min(Judgement.objects.filter(same=True, were_together=False).count(), made_here)
    return Merges(made_here - by_curators, by_curators, imported)


def audited_days() -> list[AuditedDay]:
    rows = answered_audits().values_list("left", "right", "same")[:AUDITS_READ]
    results = {item_key(left, right): same for left, right, same in rows}
    decided = standing_decisions(names.QUEUE).filter(item__key__in=results).order_by("created_at")
    counted: deque[bool] = deque(maxlen=AUDITS_THAT_COUNT)
    tallies = {}
    for place, (key, moment) in enumerate(decided.values_list("item__key", "created_at"), 1):
        counted.append(results[key])
        # Where older audits were left unread, the first that were read lack their predecessors.
        if len(results) < AUDITS_READ or place >= AUDITS_THAT_COUNT:
            tallies[timezone.localdate(moment)] = sum(counted), len(counted)
    return [
        AuditedDay(day, audits, right / audits, *share_interval(right, audits))
        for day, (right, audits) in list(tallies.items())[-AUDIT_DAYS_SHOWN:]
    ]


def audit_plot(days: list[AuditedDay], *, target: float) -> Plot | None:
    if not days:
        return None
    first, last = days[0].day.toordinal(), days[-1].day.toordinal()
    labelled = range(last, first - 1, -((last - first) // 5 + 1))
    margin = max((last - first) / 30, 0.5)
    plot = Plot(
        Axis(
            first - margin, last + margin, [(n, short_date(date.fromordinal(n))) for n in labelled]
        ),
        # The first days' intervals are wide, and would flatten the rest: they run off the axis.
        share_axis(min(2 * target - 1, days[-1].low, *(each.precision for each in days))),
    )
    plot.target = plot.y(target)
    plot.add_line([(each.day.toordinal(), each.precision) for each in days])
    for day, _audits, precision, low, high in days:
        title = f"{short_date(day)}: {threshold(precision)} ({threshold(low)}–{threshold(high)})"
        plot.intervals.append(plot.mark(day.toordinal(), high, max(low, plot.up.low)))
        plot.dots.append(plot.mark(day.toordinal(), precision, precision, title))
    return plot


def learning() -> list[Learnt]:
    """An even choice of the versions that could be measured, by their number of labels."""
    measured = versions(names.DECISION_MODEL).filter(metrics__has_key="average_precision")
    measured = measured.exclude(status=ModelVersion.Status.REFUSED)
    numbers = list(measured.values_list("number", flat=True))
    spread = measured.filter(number__in=numbers[:: len(numbers) // VERSIONS_SHOWN + 1])
    chosen = filter(has_enough_labels, spread)
    return sorted(
        (Learnt(each.number, each.metrics["pairs"], each.metrics["f1"]) for each in chosen),
        key=lambda each: (each.labels, each.number),
    )


def learning_plot(learnt: list[Learnt]) -> Plot | None:
    if not learnt:
        return None
    plot = Plot(
        count_axis(learnt[-1].labels),
        share_axis(min(0.9, *(each.f1 for each in learnt))),
        across_title=_("Labelled pairs"),
    )
    plot.add_line([(each.labels, each.f1) for each in learnt])
    for number, labels, f1 in learnt:
        title = _("Version %(number)s") % {"number": number}
        plot.dots.append(plot.mark(labels, f1, f1, f"{title}: {threshold(f1)}"))
    return plot
