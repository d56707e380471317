"""Finds, in the database, the work whose message or worker was lost."""

import logging
from datetime import timedelta
from itertools import takewhile

from django.utils import timezone

from jobs import outbox
from jobs.models import Event, Job
from jobs.registry import KINDS, JobKind
from jobs.runner import is_ready
from jobs.selectors import active_jobs
from jobs.services import request_job
from jobs.wakeups import wake_job_worker

logger = logging.getLogger(__name__)

FIRST_PAUSE = timedelta(seconds=30)
MAX_DOUBLINGS = 7  # about an hour
KEEP_JOBS = timedelta(days=30)
KEEP_EVENTS = timedelta(days=1)


def sweep() -> None:
    outbox.drain()
    active = {job.kind for job in active_jobs().only("kind")}
    for kind in KINDS.values():
        if kind.name in active:
            if is_ready(kind=kind.name):
                wake_job_worker(kind.name)
        elif _is_needed(kind):
            request_job(kind=kind.name)


def forget_old_work() -> None:
    now = timezone.now()
    Job.objects.filter(finished_at__lt=now - KEEP_JOBS).delete()
    Event.objects.filter(created_at__lt=now - KEEP_EVENTS, deliveries=None).only("pk").delete()


def _is_needed(kind: JobKind) -> bool:
    if kind.pending is None or _is_pausing(kind):
        return False
    try:
        return kind.pending()
    except Exception:  # one kind's fault must not keep the sweep from the others
        logger.exception("Could not tell whether %s is needed", kind.label)
        return False


def _is_pausing(kind: JobKind) -> bool:
    """The pause doubles with each failure in a row."""
    ended = Job.objects.filter(kind=kind.name, finished_at__isnull=False).order_by("-finished_at")
    failures = list(
        takewhile(lambda job: job.status == Job.Status.FAILED, ended[: MAX_DOUBLINGS + 1])
    )
    if not failures:
        return False
    since = timezone.now() - FIRST_PAUSE * 2 ** (len(failures) - 1)
    return ended.filter(finished_at__gt=since).exists()
