"""The metrics that take reading the whole catalog. A large one's come from a job's last count."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from catalog.extent import is_large
from catalog.models import Offer
from common.progress import Progress
from console.models import Census
from console.names import CENSUS_JOB
from console.overview import quality, workload
from console.overview.estimates import renew_estimates
from console.selectors import CatalogMetrics, catalog_metrics
from jobs.selectors import active_jobs
from jobs.services import request_job
from matcher import names
from matcher.selectors import unscored_offers
from recall.models import Shopper
from reviews.selectors import verdict_counts

NOTE = "Counted the catalog."
# Counting a large catalog is slow, so opening the overview repeats only a count older than this.
FRESH_FOR = timedelta(minutes=2)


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
    return Offer.objects.filter(is_reverted=False).values("product").distinct().count()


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
    is_stale = census.counted_at < timezone.now() - FRESH_FOR
    if is_stale and not active_jobs().filter(kind=CENSUS_JOB).exists():
        request_job(kind=CENSUS_JOB)
    metrics: dict[str, Any] = census.metrics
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
