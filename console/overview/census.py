"""Counts and estimates that take reading the whole catalog. For a large one, a job makes them."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from catalog.extent import is_large, last_offer
from catalog.selectors import unreverted
from common.messages import Message
from common.progress import Progress
from console.models import Census, Estimates
from console.names import CENSUS_JOB
from console.overview import quality, workload
from console.selectors import CatalogMetrics, catalog_metrics
from jobs.selectors import active_jobs
from jobs.services import request_job
from matcher import names
from matcher.evaluation.report import quality_report
from matcher.grouping.rules import Rules
from matcher.selectors import unscored_offers
from recall.models import Shopper
from reviews.selectors import verdict_counts

NOTE = Message("Counted the catalog.")
# Counting a large catalog is slow, so opening the overview repeats only a count older than this.
FRESH_FOR = timedelta(minutes=2)
# Estimating reads every pair, so from this many offers a worker does it and the page shows that.
STORED_FROM = 10_000
ESTIMATES_FRESH_FOR = timedelta(minutes=15)


@dataclass(frozen=True)
class Counts:
    catalog: CatalogMetrics
    merges: quality.Merges
    waiting: list[workload.Waiting]
    unscored: int
    shoppers: int
    verdicts: dict[str, int]
    # None if they were counted just now.
    counted_at: datetime | None = None


def counts() -> Counts:
    return _stored() if is_large() else _count()


def product_count() -> int:
    if is_large():
        return _stored().catalog.products
    return unreverted().values("product").distinct().count()


def renew(*, progress: Progress) -> None:
    take_census()
    renew_estimates()
    progress.note(NOTE)


def take_census() -> None:
    metrics = asdict(_count())
    metrics["waiting"] = [(*row[:-1], row.oldest.isoformat()) for row in metrics["waiting"]]
    Census.objects.update_or_create(
        pk=1, defaults={"metrics": metrics, "counted_at": timezone.now()}
    )


def _count() -> Counts:
    catalog = catalog_metrics()
    return Counts(
        catalog,
        quality.merges(catalog),
        workload.waiting(),
        unscored_offers(),
        Shopper.objects.count(),
        verdict_counts(names.QUEUE),
    )


def _stored() -> Counts:
    if (census := Census.objects.first()) is None:
        take_census()
        census = Census.objects.get()
    if census.counted_at < timezone.now() - FRESH_FOR:
        _request_census()
    metrics = census.metrics
    return Counts(
        CatalogMetrics(**metrics["catalog"]),
        quality.Merges(**metrics["merges"]),
        [
            workload.Waiting(kind, total, new, old, datetime.fromisoformat(oldest))
            for kind, total, new, old, oldest in metrics["waiting"]
        ],
        metrics["unscored"],
        metrics["shoppers"],
        metrics["verdicts"],
        census.counted_at,
    )


def current_estimates(rules: Rules) -> Estimates | None:
    """None until the job has made the first."""
    if last_offer() < STORED_FROM:
        return Estimates(report=quality_report(rules=rules))
    stored = Estimates.objects.first()
    if _is_stale(stored):
        _request_census()
    return stored


def renew_estimates() -> None:
    if last_offer() >= STORED_FROM and _is_stale(Estimates.objects.first()):
        values: dict[str, Any] = {"report": quality_report(), "made_at": timezone.now()}
        Estimates.objects.update_or_create(pk=1, defaults=values)


def _is_stale(stored: Estimates | None) -> bool:
    return not stored or not stored.made_at or stored.made_at < timezone.now() - ESTIMATES_FRESH_FOR


def _request_census() -> None:
    if not active_jobs().filter(kind=CENSUS_JOB).exists():
        request_job(kind=CENSUS_JOB)
