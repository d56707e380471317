"""Runs jobs, one of a kind at a time, and records how each ended."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from common.errors import Refused, Repairable
from common.messages import Message, sentences
from common.progress import SILENT, Progress
from jobs import outbox
from jobs.locks import process_lock, wait_for_process_lock
from jobs.models import Job
from jobs.outages import is_outage, refund_later, settle_refunds
from jobs.recording import RecordedProgress
from jobs.registry import KINDS
from jobs.room import NoRoom, require_room
from jobs.tracing import traced
from jobs.wakeups import wake_job_worker

logger = logging.getLogger(__name__)
trace_logger = logging.getLogger("sortiment.jobs")

MAX_ATTEMPTS = 3
RETRY_DELAY = timedelta(seconds=10)
LONGEST_OUTAGE_DELAY = timedelta(minutes=5)
MOST_REPAIRS = 10
WAITS_FOR_SERVER = Message(
    "The database or the file storage failed, and the job will go on by itself:"
)
# The job raised an error that nobody foresaw, or its process kept dying.
CRASHED_TOPIC = "job.crashed"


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
        with _traced(job):
            try:
                _execute(job, SILENT)
            except Refused as refusal:
                logger.warning("%s was refused: %s", job.label, refusal)
            except Exception as error:
                if is_outage(error):
                    logger.warning("%s waits for a server: %s", job.label, error)
                else:
                    logger.exception("%s failed", job.label)
    settle_refunds(wait=True)
    _wake_for_next(kind)
    return True


def run_in_foreground(*, kind: str, payload: dict[str, Any], progress: Progress) -> Any:
    def explain_wait() -> None:
        progress.note(Message("Waiting for the run that is already under way."))

    with wait_for_process_lock(f"job.{kind}", on_wait=explain_wait, fenced=True):
        _recover(kind)
        with transaction.atomic():
            job = Job.objects.create(kind=kind, payload=payload)
            _start(job)
        with _traced(job):
            return _execute(job, progress)


@contextmanager
def _traced(job: Job) -> Iterator[None]:
    began = time.monotonic()
    with traced(request_id=job.request_id, job_id=job.pk, job_kind=job.kind):
        trace_logger.info("Began a job", extra={"facts": {"attempt": job.attempts}})
        try:
            yield
        finally:
            facts = {"status": str(job.status), "seconds": round(time.monotonic() - began, 2)}
            trace_logger.info("Left a job", extra={"facts": facts})


@contextmanager
def _turn(kind: str) -> Iterator[bool]:
    """Try for the sole right to run jobs of this kind, and yield whether it is ours."""
    with process_lock(f"job.{kind}", fenced=True) as ours:
        if ours:
            _recover(kind)
        yield ours


def _recover(kind: str) -> None:
    # Whoever marked these as running held the lock that is now ours, so they can write no more.
    for job in Job.objects.filter(kind=kind, status=Job.Status.RUNNING):
        _retry_or_fail(
            job, Message("Its process died, perhaps for lack of memory."), delay=timedelta()
        )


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
    job.note = ""
    job.started_at = timezone.now()
    job.save()
    # This run sees all that its waiting twins were requested for.
    _waiting(job.kind).filter(payload=job.payload).delete()


def _execute(job: Job, echo: Progress) -> Any:
    try:
        if job.needs_bytes:
            require_room(job.needs_bytes)
        result = _run_with_repairs(job, RecordedProgress(job, echo=echo))
        _finish(job, Job.Status.DONE)
    except Exception as error:
        _record_failure(job, error)
        raise
    except (KeyboardInterrupt, SystemExit):
        # Being stopped on purpose is not the job's fault, and costs it no attempt.
        job.attempts -= 1
        _requeue(job, delay=timedelta())
        settle_refunds(wait=False)
        raise
    return result


def _run_with_repairs(job: Job, progress: Progress) -> Any:
    handler = import_string(KINDS[job.kind].handler)
    for _ in range(MOST_REPAIRS):
        try:
            return handler(progress=progress, **job.payload)
        except Repairable as fault:
            told = fault.repair()
        logger.warning("%s starts again. %s", job.label, told)
        progress.note(told)
        # A row of its own, since the run's later notes replace this one.
        _finish(Job(kind=job.kind, payload=job.payload), Job.Status.FAILED, told)
    return handler(progress=progress, **job.payload)


def _record_failure(job: Job, error: Exception) -> None:
    of_database = isinstance(error, OperationalError | InterfaceError)
    if (of_database or is_outage(error)) and not connection.in_atomic_block:
        connection.close()  # it may be broken; the next query opens a new one
    if is_outage(error):
        _wait_out(job, error)
    elif of_database:
        _retry_or_fail(
            job, Message("The database failed: %(cause)s", cause=str(error)), delay=RETRY_DELAY
        )
    elif isinstance(error, Refused):
        _finish(job, Job.Status.FAILED, str(error))
    else:
        _crash(job, f"{type(error).__name__}: {error}")


def _wait_out(job: Job, error: Exception) -> None:
    counted = Job.objects.filter(pk=job.pk, attempts__gt=0)
    refund_later(lambda: counted.update(attempts=F("attempts") - 1))
    if isinstance(error, NoRoom):
        job.needs_bytes = error.size
    job.note = sentences(WAITS_FOR_SERVER, str(error))
    # The longer it has been trying, the less it hurries.
    delay = min(max((timezone.now() - job.created_at) / 4, RETRY_DELAY), LONGEST_OUTAGE_DELAY)
    try:
        _requeue(job, delay=delay)
    except (OperationalError, InterfaceError):
        return  # its row still says "running", which the next to take the turn puts right
    settle_refunds(wait=False)


@transaction.atomic
def _crash(job: Job, error: str) -> None:
    _finish(job, Job.Status.FAILED, error)
    outbox.publish(CRASHED_TOPIC, {"kind": job.kind})


def _retry_or_fail(job: Job, error: str, *, delay: timedelta) -> None:
    if job.attempts < MAX_ATTEMPTS:
        _requeue(job, delay=delay)
    else:
        _crash(job, error)


def _requeue(job: Job, *, delay: timedelta) -> None:
    job.status = Job.Status.WAITING
    job.run_after = timezone.now() + delay
    job.stage, job.done, job.total, job.finished_at = "", 0, None, None
    job.save()


def _finish(job: Job, status: Job.Status, error: str = "") -> None:
    job.status = status
    job.error = error
    job.finished_at = timezone.now()
    job.save()


def _wake_for_next(kind: str) -> None:
    # The messages that came during the run found the turn taken, and are gone.
    job = _waiting(kind).first()
    if job is not None:
        delay = (job.run_after - timezone.now()).total_seconds()
        wake_job_worker(kind, delay_seconds=max(delay, 0))
