"""Who is there to share work with: the workers, and the processes of a command's own."""

import logging
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from jobs.models import Part, Worker
from jobs.wakeups import wake_part_worker
from jobs.warm import Crew

logger = logging.getLogger(__name__)

REPORT_SECONDS = 10
SILENCE = timedelta(seconds=4 * REPORT_SECONDS)
# Each holds its own copy of the candidate index.
MOST_DEFAULT_PROCESSES = 8

# In a worker, its processes. In a command, those that it has started to help it.
crew = Crew()
# True in the process in which a worker runs a job.
is_worker = False


def usual_processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_PROCESSES)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE).order_by("name")


def processes_for(queue: str) -> int:
    """How many processes beside this one could take the queue's parts."""
    serving = [worker for worker in live_workers() if queue in worker.queues]
    return crew.size(queue) + sum(w.processes if queue == "cpu" else 1 for w in serving)


def call_for_help(queue: str) -> None:
    crew.do_parts(queue)
    if live_workers().exists():
        wake_part_worker(queue)


@contextmanager
def own_helpers() -> Iterator[None]:
    """Let a command use the machine's other cores. Their processes start only if there is work."""
    crew.hire(cpu=usual_processes() - 1, gpu=0)
    try:
        yield
    finally:
        crew.dismiss()


@contextmanager
def on_duty(*, queues: Sequence[str], processes: int, device: str = "") -> Iterator[None]:
    """Be a worker: have processes for the queues' parts, and keep saying so."""
    name, leaving = f"{socket.gethostname()}:{os.getpid()}", threading.Event()
    # One process has the networks, so that they are loaded once and have the device to themselves.
    crew.hire(cpu=processes * ("cpu" in queues), gpu=int("gpu" in queues))

    def report() -> None:
        while True:
            try:
                facts = {"queues": list(queues), "processes": processes, "seen_at": timezone.now()}
                Worker.objects.update_or_create(name=name, defaults=facts | {"device": device})
                for queue in queues:
                    if Part.objects.filter(queue=queue, begun=False).exists():
                        crew.do_parts(queue)
                if leaving.wait(REPORT_SECONDS):
                    Worker.objects.filter(name=name).delete()
                    return
            except Error as error:
                logger.warning("The worker could not report to the database: %s", error)
                connection.close()
                if leaving.wait(REPORT_SECONDS):
                    return

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        leaving.set()
        crew.dismiss()
        reporter.join(2)
