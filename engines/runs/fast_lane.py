"""Lets an engine deal with small uploads in a second job, beside a long run of its own."""

from datetime import datetime, timedelta

from django.db.models import Count, QuerySet
from django.utils import timezone

from catalog.models import Offer
from jobs.models import Job
from jobs.services import request_job

# An upload of more offers than this is a backfill, and waits for its turn.
MOST_FRESH_OFFERS = 2000
# Most runs end sooner, and the next one then takes what has come meanwhile.
LONG_RUN = timedelta(seconds=15)


def of_small_uploads(waiting: QuerySet[Offer]) -> list[int]:
    """Those of the waiting offers that came in small uploads, the latest uploads first."""
    waiting = waiting.exclude(set_at=None)
    uploads = waiting.values("set_at").annotate(size=Count("pk"))
    small = uploads.filter(size__lte=MOST_FRESH_OFFERS).order_by("-set_at")[:MOST_FRESH_OFFERS]
    fresh = waiting.filter(set_at__in=[upload["set_at"] for upload in small]).order_by("-set_at")
    return list(fresh.values_list("pk", flat=True)[:MOST_FRESH_OFFERS])


def running_since(kind: str) -> datetime | None:
    running = Job.objects.filter(kind=kind, status=Job.Status.RUNNING)
    return running.values_list("started_at", flat=True).first()


def request_beside(*, kind: str, fresh_kind: str) -> None:
    """Request the second job for when the run under way, if any, will have turned out long."""
    if since := running_since(kind):
        wait = (since + LONG_RUN - timezone.now()).total_seconds()
        request_job(kind=fresh_kind, delay_seconds=max(wait, 0))
