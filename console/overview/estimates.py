"""The overview's estimates of precision and recall. A larger catalog's come from the census job."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from catalog.extent import last_offer
from console.models import Estimates
from console.names import CENSUS_JOB
from jobs.selectors import active_jobs
from jobs.services import request_job
from matcher.evaluation.report import quality_report

# Estimating reads every pair, so from this many offers a worker does it and the page shows that.
STORED_FROM = 10_000
FRESH_FOR = timedelta(minutes=15)


def current_estimates() -> Estimates | None:
    """None until the job has made the first."""
    if last_offer() < STORED_FROM:
        return Estimates(report=quality_report())
    stored = Estimates.objects.first()
    if _is_stale(stored) and not active_jobs().filter(kind=CENSUS_JOB).exists():
        request_job(kind=CENSUS_JOB)
    return stored


def renew_estimates() -> None:
    if last_offer() >= STORED_FROM and _is_stale(Estimates.objects.first()):
        values: dict[str, Any] = {"report": quality_report(), "made_at": timezone.now()}
        Estimates.objects.update_or_create(pk=1, defaults=values)


def _is_stale(stored: Estimates | None) -> bool:
    return not stored or not stored.made_at or stored.made_at < timezone.now() - FRESH_FOR
