import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Refused
from common.progress import Progress
from jobs import runner
from jobs.models import Job
from jobs.registry import KINDS
from jobs.selectors import failed_jobs
from jobs.wakeups import wake_job_worker


@transaction.atomic
def request_job(
    *, kind: str, payload: Mapping[str, Any] | None = None, delay_seconds: float = 0
) -> Job:
    """Have a worker run the job, unless the same one is already waiting to start."""
    payload = _canonical(payload)
    run_after = timezone.now() + timedelta(seconds=delay_seconds)
    # The row lock keeps the twin from starting before the caller's changes are visible. A twin
    # that is already locked may be starting, so it is passed over rather than waited for.
    job = (
        Job.objects.select_for_update(skip_locked=True)
        .filter(kind=kind, payload=payload, status=Job.Status.WAITING)
        .first()
    )
    if job is None:
        job = Job.objects.create(kind=kind, payload=payload, run_after=run_after)
    elif run_after < job.run_after:
        job.run_after = run_after
        job.save(update_fields=["run_after"])
    else:
        return job
    wake_job_worker(kind, delay_seconds=delay_seconds)
    return job


@transaction.atomic
def cancel_waiting(*, kind: str) -> None:
    waiting = Job.objects.filter(kind=kind, status=Job.Status.WAITING)
    for job in waiting.select_for_update(skip_locked=True):  # a locked one is starting
        job.delete()


def retry_job(*, job_id: int) -> Job:
    """Ask for a failed job again. Its own row stays as it ended."""
    failed = failed_jobs().filter(pk=job_id, kind__in=KINDS).first()
    if failed is None:
        raise Refused(_("That job has run again since, or is no longer known."))
    return request_job(kind=failed.kind, payload=failed.payload)


def run_now(*, kind: str, progress: Progress, payload: Mapping[str, Any] | None = None) -> Any:
    """Run the job in this process, after any run under way, and return what its handler returns."""
    from jobs.processes import on_all_cores  # slow to import, and only commands need it

    with on_all_cores():
        return runner.run_in_foreground(kind=kind, payload=_canonical(payload), progress=progress)


def _canonical(payload: Mapping[str, Any] | None) -> dict[str, Any]:
    # SQLite compares JSON as text, so equal payloads need their keys in the same order.
    return json.loads(json.dumps(dict(payload or {}), sort_keys=True))
