from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from jobs.models import Job


def active_jobs() -> QuerySet[Job]:
    """What runs or waits, oldest first."""
    return Job.objects.filter(status__in=[Job.Status.RUNNING, Job.Status.WAITING]).order_by("pk")


def recent_jobs(limit: int = 10) -> QuerySet[Job]:
    """What has ended, newest first."""
    return Job.objects.filter(finished_at__isnull=False).order_by("-finished_at", "-pk")[:limit]


def outcomes() -> QuerySet[Job, Any]:
    """Of the jobs that ended alike, the `last` one's key and how many `times`. Newest first."""
    alike = Job.objects.exclude(finished_at=None).values("kind", "status", "note", "error")
    counted = alike.annotate(last=Max("pk"), times=Count("pk"), at=Max("finished_at"))
    return counted.order_by("-at", "-last")


def failed_jobs() -> QuerySet[Job]:
    """The failures that still stand: the same job has not ended again since. Newest first."""
    ended_later = Job.objects.filter(
        kind=OuterRef("kind"), payload=OuterRef("payload"), finished_at__gt=OuterRef("finished_at")
    )
    failed = Job.objects.filter(~Exists(ended_later), status=Job.Status.FAILED)
    return failed.order_by("-finished_at")
