"""How processes that do heavy work are set up, and a command's own pool of them."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import django
from loky import ProcessPoolExecutor, cpu_count

from common.memory import tune_for_heavy_work

# Each holds the models and a chunk.
MOST_DEFAULT_PROCESSES = 8
# A process has one core's share of the work, and would only hinder the others by taking more.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# Pages and small jobs come before the bulk of a large one.
CHUNK_NICENESS = 5
# An idle process ends after this, even if its command was killed.
IDLE_SECONDS = 120

own_pool: ContextVar[ProcessPoolExecutor | None] = ContextVar("own_pool", default=None)


def usual_processes() -> int:
    return min(int(cpu_count()), MOST_DEFAULT_PROCESSES)


@contextmanager
def on_all_cores() -> Iterator[None]:
    """Let a command use the machine's other cores. Their processes start only if there is work."""
    if not (others := usual_processes() - 1):
        yield
        return
    pool = ProcessPoolExecutor(others, timeout=IDLE_SECONDS, initializer=_set_up, env=ONE_THREAD)
    token = own_pool.set(pool)
    try:
        yield
    finally:
        own_pool.reset(token)
        pool.shutdown(kill_workers=True)


def _set_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends it
    os.nice(CHUNK_NICENESS)
    tune_for_heavy_work()
    django.setup()
