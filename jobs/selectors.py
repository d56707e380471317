from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from jobs.models import Job


def active_jobs() -> QuerySet[Job]:
    """What runs or waits, oldest first."""
    return Job.objects.filter(status__in=[Job.Status.RUNNING, Job.Status.WAITING]).order_by("pk")


def recent_jobs(limit: int = 10, *, except_noted: Sequence[str] = ()) -> QuerySet[Job]:
    """What has ended, newest first, optionally without what was done and left such a note."""
    ended = Job.objects.filter(finished_at__isnull=False)
    if except_noted:
        ended = ended.exclude(status=Job.Status.DONE, note__in=except_noted)
    return ended.order_by("-finished_at", "-pk")[:limit]


def failed_jobs() -> QuerySet[Job]:
    """The failures that still stand: the same job has not ended again since. Newest first."""
    ended_later = Job.objects.filter(
        kind=OuterRef("kind"), payload=OuterRef("payload"), finished_at__gt=OuterRef("finished_at")
    )
    failed = Job.objects.filter(~Exists(ended_later), status=Job.Status.FAILED)
    return failed.order_by("-finished_at")
