"""Messages to the workers. Losing one costs only the time until the next sweep."""

import logging
from functools import partial

from django.db import transaction

from jobs.registry import JOB_QUEUES, KINDS

logger = logging.getLogger(__name__)


def wake_job_worker(kind: str, *, delay_seconds: float = 0) -> None:
    known = KINDS[kind]
    transaction.on_commit(partial(_send, known.task, known.celery_queue, delay_seconds))


def wake_outbox_worker() -> None:
    transaction.on_commit(partial(_send, "jobs.drain_outbox", JOB_QUEUES["cpu"], 0))


def wake_sweep_worker() -> None:
    _send("jobs.sweep", JOB_QUEUES["cpu"], 0)


def _send(task: str, queue: str, delay_seconds: float) -> None:
    from jobs.broker import app  # slow to import, and most commands send nothing

    try:
        countdown = delay_seconds or None
        app.send_task(task, queue=queue, countdown=countdown, retry=False, ignore_result=True)
    except Exception as error:  # each transport fails in its own way, and none may fail the caller
        logger.warning("The queue cannot be reached, so the work waits for a sweep: %s", error)
