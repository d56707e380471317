"""The process in which a worker runs one job: `python -m jobs.process KIND`.

A fresh interpreter, never a fork: a fork inherits TensorFlow's and SQLite's locks without the
threads that would free them. The job's memory is returned when it ends, and a crash in native
code leaves the worker standing.
"""

import signal
import sys
from contextlib import suppress

import django


def main(kind: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        django.setup()
        from jobs.runner import run_next

        run_next(kind=kind)


if __name__ == "__main__":
    main(sys.argv[1])
