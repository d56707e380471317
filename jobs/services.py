import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from jobs import runner
from jobs.models import Job
from jobs.progress import Progress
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


def run_now(*, kind: str, progress: Progress, payload: Mapping[str, Any] | None = None) -> Any:
    """Run the job in this process, after any run under way, and return what its handler returns."""
    return runner.run_in_foreground(kind=kind, payload=_canonical(payload), progress=progress)


def _canonical(payload: Mapping[str, Any] | None) -> dict[str, Any]:
    # SQLite compares JSON as text, so equal payloads need their keys in the same order.
    return json.loads(json.dumps(dict(payload or {}), sort_keys=True))
