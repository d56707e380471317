"""Chunks for the tests, which a worker or a command's own processes can import."""

import os
import signal

import numpy as np
from django.core.files.storage import default_storage

from jobs.chunks import chunk_task
from jobs.room import SCRATCH_FOLDER
from tests.support.installation import wait_until


def scale(given):
    return {"n": given["n"] * given.get("by", 1), "process": np.array(os.getpid())}


def scale_after_another(given):
    """The command begins only when its last chunk has been done for it."""
    if os.getpid() == given["home"]:
        wait_until(
            lambda: (
                sum(".result" in name for name in default_storage.listdir(SCRATCH_FOLDER)[1]) > 1
            )
        )
    return scale(given)


def die_elsewhere(given):
    if os.getpid() != given["home"] and given["n"] == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return scale(given)


def hang_elsewhere(given):
    if os.getpid() != given["home"] and given["n"] == 0:
        signal.pause()
    return scale(given)


def fail(given):
    raise ValueError("no good")


scaled, scaled_after_another, deadly_elsewhere, hanging_elsewhere, broken = (
    chunk_task(f"tests.{each.__name__}", f"{__name__}.{each.__name__}")
    for each in (scale, scale_after_another, die_elsewhere, hang_elsewhere, fail)
)
hanging_elsewhere.soft_time_limit = hanging_elsewhere.time_limit = 2
