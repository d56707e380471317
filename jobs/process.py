"""A process that works: `python -m jobs.process job KIND | parts QUEUE`, and a pipe for replies.

A fresh interpreter, never a fork: a fork inherits TensorFlow's and SQLite's locks without the
threads that would free them. A crash in native code leaves the worker standing. Each line on
standard input makes it look for work, and it ends when that closes.
"""

import gc
import logging
import os
import resource
import signal
import sys
from contextlib import suppress

import django

logger = logging.getLogger(__name__)

# Python seldom gives memory back, so a process that has needed more than this ends after its work.
MOST_KEPT_BYTES = 3 << 30
# Pages and small jobs come before the bulk of a large one.
PARTS_NICENESS = 5


def collect_seldom() -> None:
    """Work makes millions of objects and few cycles, and searching for them takes a fifth of it."""
    gc.set_threshold(100_000)


def main(role: str, name: str, replies: str) -> None:
    signal.signal(signal.SIGTERM, _stop_once)
    if role == "parts":
        os.nice(PARTS_NICENESS)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        collect_seldom()
        django.setup()
        for _ in sys.stdin:
            _work(role, name)
            if _most_memory() > MOST_KEPT_BYTES:
                break
            os.write(int(replies), b"\n")
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is ending anyway


def _stop_once(*_: object) -> None:
    # The supervisor and the worker both ask, and the second must not cut the job's requeuing short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _work(role: str, name: str) -> None:
    from django.db import Error, connection

    try:
        if role == "job":
            from jobs import workers
            from jobs.runner import run_next

            workers.is_worker = True
            run_next(kind=name)
        else:
            from jobs.parts import help_with_parts

            help_with_parts(name)
    except Error as error:
        logger.warning("The database failed, so the work waits for a sweep: %s", error)
    finally:
        connection.close()


def _most_memory() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


if __name__ == "__main__":
    main(*sys.argv[1:])
