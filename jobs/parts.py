"""Spreads a job's arithmetic over the workers.

A part's handler takes arrays and returns arrays. It may read the database and the files, and may
store only what is the same whoever stores it, however often. The job posts a few parts ahead and
does those that nobody takes, so it ends even if every message and every worker is lost. Whoever
does a part holds a lock that dies with them, and the job itself does what they leave undone.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, count, islice
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection
from django.utils.module_loading import import_string

from common.arrays import Arrays, pack_arrays, unpack_arrays
from jobs import workers
from jobs.locks import process_lock
from jobs.models import Part

logger = logging.getLogger(__name__)

POSTED_PER_PROCESS = 3
POLL_SECONDS, POLLS_PER_LOCK = 0.1, 20
PATIENCE_SECONDS = 5
# On SQLite each lock is a file, so the names come round again.
LOCK_NAMES = 4096

Handler = Callable[[Arrays], Arrays]

_inside_part = ContextVar("inside_part", default=False)


def share(
    handler: Handler, parts: Iterable[Arrays], *, queue: str = "cpu", common: Arrays | None = None
) -> Iterator[Arrays]:
    """The results of a module-level function, in order. Each call also gets the `common` arrays."""
    common, remaining = common or {}, iter(parts)
    first = list(islice(remaining, 2))
    remaining = chain(first, remaining)
    # Nobody else would see a part that is posted inside a transaction.
    alone = len(first) < 2 or connection.in_atomic_block or _inside_part.get()
    if alone or not workers.processes_for(queue):
        yield from (_call(handler, common | given) for given in remaining)
        return

    posted: deque[int] = deque()
    with _stored(common) as common_file, _withdrawing(posted):
        patience = _Patience()
        while True:
            room = POSTED_PER_PROCESS * (workers.processes_for(queue) + 1) - len(posted)
            for given in islice(remaining, max(room, 0)):
                posted.append(_post(handler, given, queue, common_file))
            if not posted:
                return
            result = _await_oldest(posted, lambda given: _call(handler, common | given), patience)
            Part.objects.filter(pk=posted.popleft()).only("pk").delete()
            yield result


def help_with_parts(queue: str) -> None:
    """Do the queue's parts until none is left that nobody has begun."""
    waiting = Part.objects.filter(queue=queue, begun=False).order_by("pk")
    while part := waiting.only("handler", "common").first():

        def work(given: Arrays, part: Part = part) -> Arrays:
            return _call(import_string(part.handler), _read_common(part.common) | given)

        try:
            if not _attempt(part.pk, work, again=False):
                time.sleep(POLL_SECONDS)
        except Error:
            raise
        except Exception:
            logger.exception("A part failed here, and is left to its job: %s", part.handler)


def _post(handler: Handler, given: Arrays, queue: str, common_file: str) -> int:
    part = Part.objects.create(
        handler=f"{handler.__module__}.{handler.__name__}",
        queue=queue,
        given=pack_arrays(given),
        common=common_file,
    )
    workers.call_for_help(queue)
    return part.pk


def _await_oldest(posted: deque[int], work: Handler, patience: "_Patience") -> Arrays:
    ours = Part.objects.filter(pk__in=list(posted), result=None).order_by("pk")
    polls = count(1)
    while posted[0] in (undone := dict(ours.values_list("pk", "begun"))):
        free = next((pk for pk, begun in undone.items() if not begun), None)
        # Trying a lock costs a connection.
        is_due = next(polls) % POLLS_PER_LOCK == 0
        dropped = is_due and undone[posted[0]] and _attempt(posted[0], work, again=True)
        unattended = patience.has_run_out(attended=any(undone.values()))
        if not dropped and not (unattended and free and _attempt(free, work, again=False)):
            time.sleep(POLL_SECONDS)
    return unpack_arrays(bytes(Part.objects.only("result").get(pk=posted[0]).result or b""))


class _Patience:
    """A worker's job leaves the cores to the parts' processes, unless none of them comes."""

    def __init__(self) -> None:
        self._until = time.monotonic() + PATIENCE_SECONDS if workers.is_worker else 0

    def has_run_out(self, *, attended: bool) -> bool:
        if time.monotonic() >= self._until:
            return True
        if attended:
            self._until = time.monotonic() + PATIENCE_SECONDS
        return False


def _attempt(part_id: int, work: Handler, *, again: bool) -> bool:
    """Do the part unless someone is at it. `again` also takes one that was begun and dropped."""
    undone = Part.objects.filter(pk=part_id, result=None)
    with process_lock(f"part.{part_id % LOCK_NAMES}") as ours:
        if not ours or not (undone if again else undone.filter(begun=False)).update(begun=True):
            return False
        for given in undone.values_list("given", flat=True):
            undone.update(result=pack_arrays(work(unpack_arrays(bytes(given)))))
        return True


@contextmanager
def unshared() -> Iterator[None]:
    """Keep all parts in this process."""
    token = _inside_part.set(True)
    try:
        yield
    finally:
        _inside_part.reset(token)


def _call(handler: Handler, given: Arrays) -> Arrays:
    with unshared():
        return handler(given)


@lru_cache(maxsize=1)
def _read_common(name: str) -> Arrays:
    if not name:
        return {}
    with default_storage.open(name) as file:
        return unpack_arrays(file.read())


@contextmanager
def _stored(common: Arrays) -> Iterator[str]:
    if not common:
        yield ""
        return
    name = default_storage.save(f"parts/{uuid4().hex}.npz", ContentFile(pack_arrays(common)))
    try:
        yield name
    finally:
        default_storage.delete(name)


@contextmanager
def _withdrawing(posted: deque[int]) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(Error):  # the tidying finds them later
            Part.objects.filter(pk__in=posted).only("pk").delete()
