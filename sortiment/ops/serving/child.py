"""A process under the supervisor: `python -m sortiment.ops.serving.child ROLE ARGUMENTS`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from sortiment.ops.serving.supervisor import GRACE_SECONDS, HOST
from sortiment.ops.serving.worker import run_scheduler, run_worker

# Beside a thread for each request that may wait for a lock.
READING_THREADS = 4

_orphaned = threading.Event()


def run_web(port: str, host: str = HOST, processes: str = "1") -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    from common.waits import PLACES

    server = Granian(
        "sortiment.wsgi:application",
        address=host,
        workers=int(processes),
        respawn_failed_workers=int(processes) > 1,
        port=int(port),
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=PLACES + READING_THREADS,
        log_level=LogLevels.error,
        workers_kill_timeout=GRACE_SECONDS - 1,
    )
    with _shared_metrics():
        server.serve(target_loader=_load_application)


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """Each process counts its requests in a file here, so that any of them can report all."""
    if not os.environ.get("SORTIMENT_METRICS_TOKEN"):
        yield
        return
    with TemporaryDirectory(prefix="sortiment-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


def _load_application(target: str) -> Any:
    from sortiment.wsgi import application

    return application


def _end_with_supervisor() -> None:
    # Standard input is a pipe that closes however the supervisor ends, even by kill -9.
    os.read(0, 1)
    _orphaned.set()
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


ROLES: dict[str, Callable[..., None]] = {
    "web": run_web,
    "worker": run_worker,
    "scheduler": run_scheduler,
}

if __name__ == "__main__":
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    role, *arguments = sys.argv[1:]
    try:
        ROLES[role](*arguments)
    finally:
        # A process forked just after the signal missed it, and nobody else is left to end it.
        if _orphaned.is_set():
            os.killpg(os.getpid(), signal.SIGKILL)
