"""Runs jobs, one of a kind at a time, and records how each ended."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from jobs.errors import Refused
from jobs.locks import process_lock, wait_for_process_lock
from jobs.models import Job
from jobs.progress import SILENT, Progress
from jobs.recording import RecordedProgress
from jobs.registry import KINDS
from jobs.wakeups import wake_job_worker

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
RETRY_DELAY = timedelta(seconds=10)


def is_ready(*, kind: str) -> bool:
    """Whether `run_next` would find a job to run now."""
    with _turn(kind) as ours:
        job = _waiting(kind).first() if ours else None
        return job is not None and job.run_after <= timezone.now()


def run_next(*, kind: str) -> bool:
    """Run the oldest waiting job of the kind, if it is due and no other runs. True if one ran."""
    with _turn(kind) as ours:
        job = _start_oldest(kind) if ours else None
        if job is None:
            return False
        try:
            _execute(job, SILENT)
        except Refused as refusal:
            logger.warning("%s was refused: %s", job.label, refusal)
        except Exception:
            logger.exception("%s failed", job.label)
    _wake_for_next(kind)
    return True


def run_in_foreground(*, kind: str, payload: dict[str, Any], progress: Progress) -> Any:
    def explain_wait() -> None:
        progress.note("Waiting for the run that is already under way.")

    with wait_for_process_lock(f"job.{kind}", on_wait=explain_wait):
        _recover(kind)
        with transaction.atomic():
            job = Job.objects.create(kind=kind, payload=payload)
            _start(job)
        return _execute(job, progress)


@contextmanager
def _turn(kind: str) -> Iterator[bool]:
    """Try for the sole right to run jobs of this kind, and yield whether it is ours."""
    with process_lock(f"job.{kind}") as ours:
        if ours:
            _recover(kind)
        yield ours


def _recover(kind: str) -> None:
    # Whoever marked these as running held the lock that is now ours, so they are dead.
    for job in Job.objects.filter(kind=kind, status=Job.Status.RUNNING):
        _retry_or_fail(job, "Its process died, perhaps for lack of memory.", delay=timedelta())


def _waiting(kind: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=kind, status=Job.Status.WAITING).order_by("pk")


@transaction.atomic
def _start_oldest(kind: str) -> Job | None:
    job = _waiting(kind).select_for_update().first()
    if job is None or job.run_after > timezone.now():
        return None
    _start(job)
    return job


def _start(job: Job) -> None:
    job.status = Job.Status.RUNNING
    job.attempts += 1
    job.started_at = timezone.now()
    job.save()
    # This run sees all that its waiting twins were requested for.
    _waiting(job.kind).filter(payload=job.payload).delete()


def _execute(job: Job, echo: Progress) -> Any:
    try:
        handler = import_string(KINDS[job.kind].handler)
        result = handler(progress=RecordedProgress(job, echo=echo), **job.payload)
    except (OperationalError, InterfaceError) as error:
        if not connection.in_atomic_block:
            connection.close()  # it may be broken; the next query opens a new one
        _retry_or_fail(job, f"The database failed: {error}", delay=RETRY_DELAY)
        raise
    except Refused as refusal:
        _finish(job, Job.Status.FAILED, str(refusal))
        raise
    except Exception as error:
        _finish(job, Job.Status.FAILED, f"{type(error).__name__}: {error}")
        raise
    except (KeyboardInterrupt, SystemExit):
        # Being stopped on purpose is not the job's fault, and costs it no attempt.
        job.attempts -= 1
        _requeue(job, delay=timedelta())
        raise
    _finish(job, Job.Status.DONE)
    return result


def _retry_or_fail(job: Job, error: str, *, delay: timedelta) -> None:
    if job.attempts < MAX_ATTEMPTS:
        _requeue(job, delay=delay)
    else:
        _finish(job, Job.Status.FAILED, error)


def _requeue(job: Job, *, delay: timedelta) -> None:
    job.status = Job.Status.WAITING
    job.run_after = timezone.now() + delay
    job.stage, job.done, job.total = "", 0, None
    job.save()


def _finish(job: Job, status: Job.Status, error: str = "") -> None:
    job.status = status
    job.error = error.replace("\0", "")
    job.finished_at = timezone.now()
    job.save()


def _wake_for_next(kind: str) -> None:
    # The messages that came during the run found the turn taken, and are gone.
    job = _waiting(kind).first()
    if job is not None:
        delay = (job.run_after - timezone.now()).total_seconds()
        wake_job_worker(kind, delay_seconds=max(delay, 0))
