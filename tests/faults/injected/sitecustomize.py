"""Loaded by every process of the faults' installation. Files in FAULT_SWITCHES steer it."""

import errno
import os
import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

SWITCHES = Path(os.environ["FAULT_SWITCHES"])


def before(owner, name, hook):
    original = getattr(owner, name)

    def hooked(*args, **options):
        hook(*args)
        return original(*args, **options)

    setattr(owner, name, hooked)


def gate(name, task):
    """The first process in that task to come by takes the switch, and waits until it is removed."""

    def wait(*_):
        from celery import current_task

        if not (current_task and current_task.name.endswith(task)):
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


def mild_poison(text, *_):
    if "POISON" in text and (SWITCHES / "poison").exists():
        raise ValueError("This title is poison.")


def deadly_chunk(handler, *_):
    """The first process to begin a chunk of an engine whose switch is there takes it, and dies."""
    with suppress(FileNotFoundError):
        (SWITCHES / f"deadly-{handler.partition('.')[0]}").unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def hurry_schedule(module):
    module.app.conf.beat_schedule["jobs.sweep"]["schedule"] = 1


def twice(module):
    send = module._send

    def send_twice(*args):
        send(*args)
        send(*args)

    module._send = send_twice


def keep_to_uploads_and_engines():
    """The other jobs would only add to the time that the tests take."""
    from jobs.outbox import SUBSCRIPTIONS
    from jobs.registry import KINDS

    for name, kind in KINDS.items():
        if name != "uploads" and kind.queue != "gpu":
            KINDS[name] = replace(kind, pending=None)
    del SUBSCRIPTIONS["publishing"]


def import_before_forking(*_):
    """The faults start dozens of processes, and each would take a second over these."""
    for name in "scipy.optimize", "scipy.sparse.csgraph", "scipy.sparse.linalg", "scipy.special":
        import_module(name)


PATCHES = {
    "sortiment.ops.serving.worker": lambda module: before(
        module, "run_worker", import_before_forking
    ),
    "django.core.files.storage.filesystem": lambda module: before(
        module.FileSystemStorage, "_save", full_disk
    ),
    "feeds.uploads.worker": lambda module: (
        before(module, "import_offers", gate("importing", ".import_uploads")),
        before(module, "attach_report", full_disk),
    ),
    "matcher.pipeline.around_changes": lambda module: before(
        module, "store_pairs", gate("storing-match", "matcher.run")
    ),
    "matcher.pipeline.candidates": lambda module: (
        before(module, "pack_terms", poison),
        setattr(module, "OFFERS_PER_CHUNK", 4),
    ),
    "anomalies.pipeline.scoring": lambda module: (
        before(module, "store_assessments", gate("storing-anomalies", "anomalies.run")),
        setattr(module, "OFFERS_PER_CHUNK", 4),
    ),
    "anomalies.core.wording": lambda module: before(module, "title_words", mild_poison),
    "recall.pipeline.runs": lambda module: before(
        module, "save_index", gate("storing-recall", "recall.run")
    ),
    "recall.pipeline.tagging": lambda module: setattr(module, "OFFERS_PER_CHUNK", 2),
    "recall.pipeline.reading": lambda module: before(module, "Wording", mild_poison),
    "recall.triggers": lambda module: setattr(module.request_build, "__defaults__", (0,)),
    "jobs.chunks": lambda module: (
        before(module, "_work_on_file", deadly_chunk),
        setattr(module, "PATIENCE_SECONDS", 15),
    ),
    "engines.runs.registry": lambda module: setattr(module, "SECONDS_FOR_MORE_ANSWERS", 0),
    "anomalies.triggers": lambda module: setattr(module, "SECONDS_FOR_MORE_ANSWERS", 0),
    "engines.runs.fast_lane": lambda module: vars(module).update(
        LONG_RUN=timedelta(seconds=3), MOST_FRESH_OFFERS=10
    ),
    "jobs.runner": lambda module: vars(module).update(
        RETRY_DELAY=timedelta(seconds=0.2), LONGEST_OUTAGE_DELAY=timedelta(seconds=0.2)
    ),
    "jobs.wakeups": twice,
    "sortiment.celery": lambda module: (hurry_schedule(module), keep_to_uploads_and_engines()),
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
