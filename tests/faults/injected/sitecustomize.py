"""Loaded by every process of the faults' installation. Files in FAULT_SWITCHES steer it."""

import errno
import os
import signal
import sys
import time
from datetime import timedelta
from importlib.machinery import PathFinder
from pathlib import Path

SWITCHES = Path(os.environ["FAULT_SWITCHES"])


def before(owner, name, hook):
    original = getattr(owner, name)

    def hooked(*args, **options):
        hook(*args)
        return original(*args, **options)

    setattr(owner, name, hooked)


def gate(name, role):
    """The first process of that role to come by takes the switch, and waits until it is removed."""

    def wait(*_):
        if role not in sys.argv:
            return
        reached = SWITCHES / f"{name}.reached"
        try:
            (SWITCHES / name).rename(reached)
        except FileNotFoundError:
            return
        reached.write_text(str(os.getpid()))
        while reached.exists():
            time.sleep(0.05)

    return wait


def full_disk(*_):
    if (SWITCHES / "full-disk").exists():
        with (SWITCHES / "full-disk").open("a") as hits:
            hits.write("x")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def poison(offer):
    if "POISON" in offer.title and (SWITCHES / "poison").exists():
        if "deadly" in offer.title:
            os.kill(os.getpid(), signal.SIGKILL)
        raise ValueError("This title is poison.")


def leave_a_part_to_a_helper(_):
    gate("helping", "parts")()
    while (SWITCHES / "helping").exists():
        time.sleep(0.05)


def hurry_schedule(module):
    module.app.conf.beat_schedule["jobs.sweep"]["schedule"] = 1


def twice(module):
    send = module._send

    def send_twice(*args):
        send(*args)
        send(*args)

    module._send = send_twice


def keep_to_matching(module):
    """The other engines would only double the time that the tests take."""
    from jobs.outbox import SUBSCRIPTIONS
    from jobs.registry import KINDS

    for name in set(KINDS) - {"match", "match-fresh", "triage", "uploads"}:
        KINDS[name] = type(KINDS[name])(**vars(KINDS[name]) | {"queue": "nobody", "pending": None})
    del SUBSCRIPTIONS["anomalies"], SUBSCRIPTIONS["recall"]


PATCHES = {
    "django.core.files.storage.filesystem": lambda module: before(
        module.FileSystemStorage, "_save", full_disk
    ),
    "partners.uploads.worker": lambda module: (
        before(module, "import_offers", gate("importing", "uploads")),
        before(module, "attach_report", full_disk),
    ),
    "matcher.pipeline.rescoring": lambda module: before(
        module, "store_pairs", gate("storing", "match")
    ),
    "matcher.pipeline.candidates": lambda module: (
        before(module, "pack_terms", poison),
        before(module, "pack_terms", leave_a_part_to_a_helper),
        setattr(module, "OFFERS_PER_PART", 4),
    ),
    "matcher.triggers": lambda module: setattr(module, "SECONDS_FOR_MORE_ANSWERS", 0),
    "engines.runs.fast_lane": lambda module: vars(module).update(
        LONG_RUN=timedelta(seconds=3), MOST_FRESH_OFFERS=10
    ),
    "jobs.runner": lambda module: vars(module).update(
        RETRY_DELAY=timedelta(seconds=0.2), LONGEST_OUTAGE_DELAY=timedelta(seconds=0.2)
    ),
    "jobs.wakeups": twice,
    "sortiment.celery": lambda module: (hurry_schedule(module), keep_to_matching(module)),
}


class Patcher:
    @staticmethod
    def find_spec(name, path, target=None):
        if name not in PATCHES:
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_patch(module):
            load(module)
            PATCHES[name](module)

        spec.loader.exec_module = load_and_patch
        return spec


sys.meta_path.insert(0, Patcher)
