"""One Celery node of a worker: a queue, and a prefork pool that grows with the work.

Jobs and chunks have separate nodes, so that a run that waits cannot starve its own chunks.
"""

import json
import logging
import os
import sys
import time
import warnings
from typing import Any

from jobs import processes
from jobs.registry import JOB_QUEUES, KINDS
from jobs.wakeups import wake_sweep_worker

# An idle pool keeps its processes, and their loaded models, for once or twice this long.
KEEP_WARM_SECONDS = 300
# Beside a process for each kind of job: for the outbox, the sweep and messages that come twice.
SPARE_PROCESSES = 3


def run_node(queue: str, worker: str, cpu_processes: str, scheduler: str) -> None:
    """`worker` is a `jobs.presence.Worker` as JSON."""
    # Both are read as their libraries are imported.
    os.environ["AUTOSCALE_KEEPALIVE"] = str(KEEP_WARM_SECONDS)
    if queue == "cpu":
        os.environ |= processes.ONE_THREAD
    from celery import signals
    from celery.exceptions import SecurityWarning

    from sortiment.celery import app

    # isort: split
    from jobs.broker import IS_EMBEDDED

    facts = json.loads(worker)
    _answer_inspection(facts)
    processes.collect_seldom()
    if queue in JOB_QUEUES:
        os.nice(processes.CHUNK_NICENESS)
        # One process has the networks, so that they are loaded once and have the device.
        most = int(cpu_processes) if queue == "cpu" else 1
        # The embedded queue is polled, so there the next chunk waits in the node.
        options = ["--prefetch-multiplier", "2" if IS_EMBEDDED else "1"]
    else:
        most = SPARE_PROCESSES + sum(kind.celery_queue == queue for kind in KINDS.values())
        options = ["--beat"] if scheduler else []
    if queue == JOB_QUEUES["cpu"]:
        wake_sweep_worker()
    # The heartbeat is an event for Flower, which only Redis can carry.
    quiet = ["--without-gossip", "--without-mingle", *["--without-heartbeat"] * IS_EMBEDDED]
    pool = ["--pool", "prefork", "--autoscale", f"{most},0", "--queues", queue]

    # Its advice on running as root names an option that this command does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Being stopped ends every process at once, which Celery would report as so many deaths.
    signals.worker_shutting_down.connect(lambda **_: logging.disable(), weak=False)
    # Celery announces its shutdown on standard output, which belongs to the supervisor.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    name = f"{queue}@{facts['name']}"
    app.worker_main(["--quiet", "worker", "--hostname", name, *pool, *options, *quiet])


def _answer_inspection(facts: dict[str, Any]) -> None:
    from celery import signals
    from celery.worker.control import inspect_command

    @inspect_command()
    def describe(state: Any) -> dict[str, Any]:
        return facts

    @signals.task_received.connect(weak=False)
    def note_sweep(request: Any, **_: Any) -> None:
        if request.name == "jobs.sweep":
            facts["swept"] = time.time()
