"""A process under the supervisor: `python -m sortiment.ops.serving.child ROLE ARGUMENTS`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from sortiment.ops.serving.supervisor import GRACE_SECONDS
from sortiment.ops.serving.web import run_web
from sortiment.ops.serving.worker import run_scheduler, run_worker

_orphaned = threading.Event()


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
    leader = os.getpid()
    try:
        ROLES[role](*arguments)
    finally:
        # A process forked just after the signal missed it, and nobody else is left to end it.
        if _orphaned.is_set() and os.getpid() == leader:
            os.killpg(os.getpid(), signal.SIGKILL)
