"""Spreads a job's arithmetic over the workers, as a Celery group.

A chunk's handler takes arrays and returns arrays. It may read the database and the files, and may
store only what is the same whoever stores it, however often. The arrays travel as stored files,
and messages carry their names. The job itself does any chunk that comes back undone, so it ends
with the same result even if every message and every worker is lost.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice
from uuid import uuid4

from celery import Task, group
from celery.exceptions import TimeoutError as NoResultYet
from celery.result import AsyncResult
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils.module_loading import import_string

from common.arrays import Arrays, pack_arrays, unpack_arrays
from jobs import processes
from jobs.broker import app, in_worker
from jobs.presence import live_workers
from jobs.room import SCRATCH_FOLDER, save_files

logger = logging.getLogger(__name__)

# How long a job waits for a worker to begin its next chunk.
PATIENCE_SECONDS = 5
# A chunk takes seconds, or minutes for a large network without a GPU.
TIME_LIMIT_SECONDS = 900

_alone = ContextVar("alone", default=False)


def chunk_task(name: str, handler: str, *, queue: str = "cpu") -> Task:
    """The handler is a dotted path, since a parent that has imported TensorFlow cannot fork."""

    def work(chunk: str, common: str) -> str:
        return _work_on_file(handler, chunk, common)

    return app.task(
        work,
        name=name,
        handler=handler,
        chunk_queue=queue,
        shared=False,
        ignore_result=False,
        track_started=True,
        acks_late=True,  # so that no worker reserves more chunks than it has processes
        soft_time_limit=TIME_LIMIT_SECONDS,
        time_limit=TIME_LIMIT_SECONDS,
    )


def spread(task: Task, chunks: Iterable[Arrays], common: Arrays | None = None) -> Iterator[Arrays]:
    """The chunks' results, in order. Each call of the handler also gets the `common` arrays."""
    common, chunks = common or {}, iter(chunks)
    first = list(islice(chunks, 2))
    worth_it = first and _is_worth_sending(task.chunk_queue, several=len(first) > 1)
    # Nobody else would see what a transaction has written.
    send = _sender(task.chunk_queue) if worth_it and not connection.in_atomic_block else None
    if send is None:
        yield from (_call(task.handler, common | chunk) for chunk in chain(first, chunks))
        return

    with ExitStack() as files:
        common_file = files.enter_context(_stored(common)) if common else ""
        names = [files.enter_context(_stored(chunk)) for chunk in chain(first, chunks)]
        for name, result in zip(names, send(task, names, common_file), strict=True):
            if result:
                yield _take(result)
            else:
                yield _call(task.handler, common | _take(name))


@contextmanager
def alone() -> Iterator[None]:
    """Keep all chunks in this process."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def _is_worth_sending(queue: str, *, several: bool) -> bool:
    """Loading the networks costs a process seconds and a gigabyte, so few processes do."""
    if queue != "gpu":
        return several
    if "keras" in sys.modules:
        return several and _serving("gpu") > 1
    return several or in_worker()


def _sender(queue: str) -> Callable[[Task, Sequence[str], str], Iterator[str]] | None:
    if _alone.get():
        return None
    if in_worker() or _serving(queue):
        return _to_workers
    # A command runs the networks itself, so that they are loaded once.
    return _to_own_processes if queue == "cpu" and processes.own_pool.get() else None


def _serving(queue: str) -> int:
    """How many workers did, a few minutes ago: asking them takes a moment."""
    served = cache.get_or_set("served", lambda: [each.queues for each in live_workers()])
    return sum(queue in queues for queues in served or ())


def _to_workers(task: Task, names: Sequence[str], common: str) -> Iterator[str]:
    """For each chunk in turn, the file of its result, or "" if the job must do it."""
    try:
        chunks = group(task.s(name, common).set(queue=task.chunk_queue) for name in names)
        sent = chunks.apply_async(retry=False)
    except Exception as error:  # each transport fails in its own way
        logger.warning("The queue cannot be reached, so the job does its own chunks: %s", error)
        yield from [""] * len(names)
        return
    patient = True
    for pending in sent.results:
        result = _wait_for(pending, patient=patient)
        yield result or ""
        # After a chunk that nobody took, it waits only for those that somebody has begun.
        patient = result is not None


def _wait_for(pending: AsyncResult, *, patient: bool) -> str | None:
    """The file of the result, "" if a worker has failed at it, and None if none has answered."""
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    try:
        while time.monotonic() < deadline and (patient or _will_come(pending)):
            patient = False
            with suppress(NoResultYet):
                answer: str | Exception = pending.get(
                    PATIENCE_SECONDS, propagate=False, interval=0.05, disable_sync_subtasks=False
                )
                pending.forget()
                if isinstance(answer, str):
                    return answer
                # If the fault is the chunk's own, the job meets it again.
                logger.warning("A chunk came back undone, so the job does it: %r", answer)
                return ""
    except Exception as error:  # each transport fails in its own way
        logger.warning("The queue cannot be reached, so the job does a chunk itself: %s", error)
    return None


def _will_come(pending: AsyncResult) -> bool:
    """Whether it is done, or begun by a worker that is still there."""
    if isinstance(begun := pending.info, dict):
        return begun["hostname"].partition("@")[2] in {each.name for each in live_workers()}
    return bool(pending.ready())


def _to_own_processes(task: Task, names: Sequence[str], common: str) -> Iterator[str]:
    """They work from the last chunk and the command from the first, so it never waits for them."""
    pool = processes.own_pool.get()
    assert pool
    futures = {}
    with suppress(BrokenExecutor):  # one of them has died
        futures = {
            name: pool.submit(_work_on_file, task.handler, name, common) for name in names[::-1]
        }
    for future in map(futures.get, names):
        yield future.result() if future and future.done() and not future.exception() else ""


def _work_on_file(handler: str, chunk: str, common: str) -> str:
    """Returns the file of the result, or "" if the job has meanwhile done the chunk itself."""
    if not default_storage.exists(chunk):
        return ""
    result = _call(handler, _read_common(common) | _read(chunk))
    if not default_storage.exists(chunk):
        return ""
    return default_storage.save(f"{chunk}.result", ContentFile(pack_arrays(result)))


def _call(handler: str, given: Arrays) -> Arrays:
    with alone():
        return import_string(handler)(given)


@contextmanager
def _stored(arrays: Arrays) -> Iterator[str]:
    name = f"{SCRATCH_FOLDER}/{uuid4().hex}"
    save_files({name: pack_arrays(arrays)})
    del arrays  # or every chunk that waits would stay in memory too
    try:
        yield name
    finally:
        with suppress(OSError):  # the clean-up finds them later
            default_storage.delete(name)
            default_storage.delete(f"{name}.result")


def _read(name: str) -> Arrays:
    with default_storage.open(name) as file:
        return unpack_arrays(file.read())


def _take(name: str) -> Arrays:
    arrays = _read(name)
    default_storage.delete(name)
    return arrays


@lru_cache(maxsize=1)
def _read_common(name: str) -> Arrays:
    return _read(name) if name else {}
