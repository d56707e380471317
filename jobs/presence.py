"""Which workers are running. No result depends on the answer being right.

On Redis they are asked, through Celery's remote control. The embedded queue has none, so there
each worker holds a file in the home under a lock that dies with it.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.cache import cache
from filelock import FileLock, Timeout
from kombu.exceptions import OperationalError
from redis import RedisError

from jobs.broker import IS_EMBEDDED, app

# Asking takes a second, since nobody knows how many replies will come.
REMEMBERED_SECONDS = 10


@dataclass(frozen=True)
class Worker:
    """One `sortiment worker`. It is a Celery node for each of its queues, named QUEUE@NAME."""

    name: str
    queues: list[str]
    device: str = ""
    started: float = field(default_factory=time.time)
    # When it was last sent a sweep, if it serves the cpu queue and is on Redis.
    swept: float = 0

    @property
    def started_at(self) -> datetime:
        return datetime.fromtimestamp(self.started, UTC)


def live_workers() -> list[Worker]:
    replies = _in_home() if IS_EMBEDDED else cache.get_or_set("workers", _ask, REMEMBERED_SECONDS)
    latest = sorted(replies or (), key=lambda reply: (reply["name"], reply["swept"]))
    return list({reply["name"]: Worker(**reply) for reply in latest}.values())


@contextmanager
def present(worker: Worker) -> Iterator[None]:
    """Enter it after forking: a child would keep the lock alive."""
    if not IS_EMBEDDED:
        yield
        return
    note = settings.HOME / "workers" / f"{worker.name}.json"
    with FileLock(f"{note}.lock"):
        # Renamed into place, so that no reader meets half of it.
        (draft := note.with_suffix(".draft")).write_text(json.dumps(asdict(worker)))
        draft.rename(note)
        try:
            yield
        finally:
            _forget(note)


def _forget(note: Path) -> None:
    for path in note, Path(f"{note}.lock"):
        path.unlink(missing_ok=True)


def _ask() -> list[dict[str, Any]]:
    with suppress(OperationalError, RedisError):
        replies = app.control.broadcast("describe", reply=True, timeout=1)
        # A node that was started by `celery worker` has nothing to tell.
        return [told for reply in replies for told in reply.values() if "name" in (told or ())]
    return []


def _in_home() -> Iterator[dict[str, Any]]:
    for note in (settings.HOME / "workers").glob("*.json"):
        try:
            with FileLock(f"{note}.lock", blocking=False):
                _forget(note)
        except Timeout:
            with suppress(FileNotFoundError):
                yield json.loads(note.read_text())
