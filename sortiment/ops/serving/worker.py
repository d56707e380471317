"""A worker: a Celery node for each queue, whose prefork pool grows with the work.

Jobs and chunks have separate nodes, so that a run that waits cannot starve its own chunks.
"""

import logging
import multiprocessing
import os
import secrets
import signal
import socket
import sys
import time
import warnings
from dataclasses import asdict
from importlib import import_module
from typing import Any

from common.memory import tune_for_heavy_work
from jobs.registry import JOB_QUEUES, KINDS
from sortiment.ops.serving.supervisor import POLL_SECONDS

# Beside a process for each kind of job: for the outbox, the sweep and messages that come twice.
SPARE_PROCESSES = 3
_NODES_IMPORT = (
    "celery.apps.worker",
    "celery.bin.celery",
    "celery.concurrency.prefork",
    "sortiment.ops.serving.redis_mends",
)
_EMBEDDED_NODES_IMPORT = ("jobs.embedded_queue", "celery.backends.database")


def run_worker(queues: str, processes: str, scheduler: str) -> None:
    """The nodes are forked from this process, so that they share its imports. They end together."""
    import_module("sortiment.celery").app.loader.import_default_modules()
    from engines.encoders.devices import claim_device
    from jobs.broker import IS_EMBEDDED
    from jobs.presence import Worker, present

    for module in _NODES_IMPORT + _EMBEDDED_NODES_IMPORT * IS_EMBEDDED:
        import_module(module)
    served = sorted(set(queues.split(",")))
    # A container starts again with the same host and process id, but has lost its chunks.
    name = f"{socket.gethostname()}:{os.getpid()}-{secrets.token_hex(2)}"
    worker = Worker(name, served, claim_device(wanted="gpu" in served))
    fork = multiprocessing.get_context("fork").Process
    nodes = [
        fork(target=_run_node, args=(queue, asdict(worker), int(processes)))
        for queue in [JOB_QUEUES[each] for each in served] + served
    ] + ([fork(target=run_scheduler)] if scheduler else [])
    for node in nodes:
        node.start()
    # The signal goes to the whole group. This process stays until the nodes have dealt with it.
    stopped: list[bool] = []
    signal.signal(signal.SIGTERM, lambda *_: stopped.append(True))
    with present(worker):
        while not stopped and all(node.is_alive() for node in nodes):
            time.sleep(POLL_SECONDS)
    if not stopped:
        os._exit(1)  # without waiting for the others: the supervisor stops them, or kills them
    for node in nodes:
        node.join()


def run_scheduler() -> None:
    import_module("sortiment.celery").app.start(["--quiet", "beat"])


def _run_node(queue: str, facts: dict[str, Any], cpu_processes: int) -> None:
    from celery import signals
    from celery.exceptions import SecurityWarning
    from threadpoolctl import threadpool_limits

    from jobs import processes
    from jobs.broker import IS_EMBEDDED, app
    from jobs.wakeups import wake_sweep_worker
    from sortiment.ops.serving.redis_mends import outlast_lost_connections

    _answer_inspection(facts)
    outlast_lost_connections()
    tune_for_heavy_work()
    if queue in JOB_QUEUES:
        os.nice(processes.CHUNK_NICENESS)
        # One process has the networks, so that they are loaded once and have the device.
        most = 1 if queue == "gpu" else cpu_processes or processes.usual_processes()
        # The embedded queue is polled, so there the next chunk waits in the node.
        options = ["--prefetch-multiplier", "2" if IS_EMBEDDED else "1"]
    else:
        most = SPARE_PROCESSES + sum(kind.celery_queue == queue for kind in KINDS.values())
        options = []
    if queue == "cpu":
        os.environ |= processes.ONE_THREAD
        threadpool_limits(1)  # for NumPy, which is loaded already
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
