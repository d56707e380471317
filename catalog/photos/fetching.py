"""The job that fetches photos. Its threads download and decode; only the main one writes."""

import logging
import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Thread

from access.outbound import RequestFailed, download
from catalog import limits
from catalog.photos import sources
from catalog.photos.decoding import BrokenPhoto
from catalog.photos.files import Copies, make_copies
from catalog.photos.sources import Due, Outcome
from catalog.photos.work import JOB, due_sources
from common.messages import Message
from common.progress import Progress
from jobs.services import request_job

logger = logging.getLogger(__name__)

AT_ONCE = 32
AT_ONCE_PER_HOST = 4
SPACING_SECONDS = 0.05
# After so many failures in a row, the fault is taken to be the host's.
STRIKES = 3
PAUSE_SECONDS = 60
PATIENCE_SECONDS = 10
SHIFT_SECONDS = 60

_ACCEPT = "image/jpeg,image/png,image/webp,image/avif,image/gif,*/*;q=0.1"
_BATCH_SECONDS = 5
_SAVE_EVERY = 200
# A retry that falls due this soon is worth staying for.
_SOON_SECONDS = 3
_IDLE_SECONDS = 0.25


def fetch_photos(*, progress: Progress, foreground: bool = False, patient: bool = False) -> None:
    """Fetch what is due.

    A worker hands over to a fresh job after a shift, which lets a command have its turn. Unless
    it is `patient`, any job ends when photos stop arriving, and leaves the rest to the next.
    """
    total = due_sources().count()
    if not total:
        return
    progress.stage("Fetching photos", total=total)
    fetcher = _Fetcher(progress)
    fetcher.run(
        seconds=math.inf if foreground else SHIFT_SECONDS,
        patience=math.inf if patient else PATIENCE_SECONDS,
    )
    waiting = due_sources(within=sources.LONGEST_PAUSE).count()
    progress.note(
        Message(
            "Photos: %(fetched)s fetched, %(failed)s failed, %(waiting)s to try later.",
            fetched=fetcher.stored,
            failed=len(fetcher.failed),
            waiting=waiting,
        )
    )
    if not foreground and due_sources().exists():
        request_job(kind=JOB)


@dataclass
class _Host:
    queue: deque[Due] = field(default_factory=deque)
    busy: int = 0
    next_start: float = 0
    failures: list[RequestFailed] = field(default_factory=list)


class _Fetcher:
    def __init__(self, progress: Progress) -> None:
        self.stored = 0
        self.failed: set[int] = set()
        self._progress = progress
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._turns: deque[_Host] = deque()
        self._under_way: set[int] = set()
        self._results: SimpleQueue[Outcome] = SimpleQueue()
        self._unsaved: list[Outcome] = []
        self._last_photo = time.monotonic()

    def run(self, *, seconds: float, patience: float) -> None:
        end, next_batch = time.monotonic() + seconds, 0.0
        while (now := time.monotonic()) < min(end, self._last_photo + patience):
            if now >= next_batch or self._is_idle():
                self._load_batch()
                next_batch = time.monotonic() + _BATCH_SECONDS
            if self._is_idle():
                if not due_sources(within=_SOON_SECONDS).exists():
                    break
                time.sleep(_IDLE_SECONDS)
            self._start_downloads()
            self._collect()
        while self._under_way:
            self._collect()
        self._save()

    def _is_idle(self) -> bool:
        return not self._under_way and not any(host.queue for host in self._turns)

    def _load_batch(self) -> None:
        self._save()
        batch = sources.next_batch(without=self._under_way)
        for name, due in batch.items():
            self._hosts[name].queue = deque(due)
        self._turns = deque(self._hosts[name] for name in batch)

    def _start_downloads(self) -> None:
        for _ in range(len(self._turns)):
            if len(self._under_way) >= AT_ONCE:
                return
            host = self._turns[0]
            self._turns.rotate(-1)
            if host.queue and host.busy < AT_ONCE_PER_HOST and time.monotonic() >= host.next_start:
                due = host.queue.popleft()
                host.busy += 1
                host.next_start = time.monotonic() + SPACING_SECONDS
                self._under_way.add(due.id)
                # Not a pool, whose threads would keep a stopped process alive.
                Thread(target=self._fetch, args=[due], daemon=True).start()

    def _fetch(self, due: Due) -> None:
        self._results.put((due, _photo_at(due.address)))

    def _collect(self) -> None:
        try:
            due, result = self._results.get(timeout=0.01)
        except Empty:
            return
        host = self._hosts[due.host]
        host.busy -= 1
        self._under_way.remove(due.id)
        self._unsaved.append((due, result))
        self._progress.advance(due.id not in self.failed)
        if isinstance(result, Copies):
            self.stored += 1
            self.failed.discard(due.id)
            self._last_photo = time.monotonic()
        else:
            self.failed.add(due.id)
        if isinstance(result, RequestFailed) and (result.passing or result.host_wide):
            host.failures.append(result)
            self._spare(due.host, result)
        else:
            host.failures.clear()
        if len(self._unsaved) >= _SAVE_EVERY:
            self._save()

    def _spare(self, name: str, failure: RequestFailed) -> None:
        """Stop asking a host that wants a rest, or keeps failing."""
        host = self._hosts[name]
        struck_out = len(host.failures) >= STRIKES
        if not (struck_out or failure.retry_after):
            return
        host.queue.clear()
        self._save()
        if struck_out and all(earlier.host_wide for earlier in host.failures[-STRIKES:]):
            untried = sources.fail_host(name, failure, without=self._under_way)
            self._progress.advance(len(set(untried) - self.failed))
            self.failed.update(untried)
        else:
            sources.pause_host(name, seconds=failure.retry_after or PAUSE_SECONDS)

    def _save(self) -> None:
        began = time.monotonic()
        sources.record(self._unsaved)
        self._unsaved = []
        # Waiting for an import to release the database is not the servers' fault.
        self._last_photo += time.monotonic() - began


def _photo_at(address: str) -> Copies | RequestFailed:
    try:
        content = download(
            address, accept=_ACCEPT, most_bytes=limits.PHOTO_BYTES, seconds=limits.PHOTO_SECONDS
        )
        return make_copies(content)
    except RequestFailed as failure:
        # A new one, without the traceback that would keep the download in memory.
        return RequestFailed(str(failure), **vars(failure))
    except BrokenPhoto as fault:
        return RequestFailed(str(fault))
    except Exception:  # the main thread waits for an outcome, whatever happens
        logger.exception("Fetching a photo failed")
        return RequestFailed(Message("Fetching it failed.", "request_failed"), passing=True)
