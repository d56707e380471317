"""Messages to the workers. Losing one costs only the time until the next sweep."""

import logging
from functools import partial

from django.db import transaction

from jobs.registry import KINDS

logger = logging.getLogger(__name__)


def wake_job_worker(kind: str, *, delay_seconds: float = 0) -> None:
    transaction.on_commit(partial(_send, "jobs.run_next", [kind], KINDS[kind].queue, delay_seconds))


def wake_part_worker(queue: str) -> None:
    _send("jobs.do_parts", [queue], queue, 0)


def wake_outbox_worker() -> None:
    transaction.on_commit(partial(_send, "jobs.drain_outbox", [], "cpu", 0))


def _send(task: str, args: list[str], queue: str, delay_seconds: float) -> None:
    from jobs.broker import app  # slow to import, and most commands send nothing

    try:
        app.send_task(task, args, queue=queue, countdown=delay_seconds or None, retry=False)
    except Exception as error:  # each transport fails in its own way, and none may fail the caller
        logger.warning("The queue cannot be reached, so the work waits for a sweep: %s", error)
