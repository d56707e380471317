"""How long a web request waits for the database's locks, and how many may wait at once.

A request takes one of a few places with its first statement that could wait. While every place is
held by one that gets nowhere, further requests give up in place of waiting. So they cannot take all
the server's threads, and reads, which need no place, go on.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Semaphore
from typing import Any

from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper

# docs/operations.md states these. The desk itself gives up after 20 seconds.
PATIENCE_SECONDS = 10
PLACES = 8
# If no request has got through for this long, the others are no longer queueing but stuck.
STALLED_SECONDS = 1
MOMENT_SECONDS = 0.01

_MAY_WAIT = re.compile(
    r"^\s*(BEGIN IMMEDIATE|INSERT|UPDATE|DELETE|LOCK|SELECT pg_advisory_xact)"
    r"| FOR (NO KEY )?UPDATE"
)
_GIVEN_UP = ("55P03", "40P01")  # PostgreSQL's codes for a lock's timeout and for a deadlock


def is_busy(error: BaseException) -> bool:
    """Whether a wait for a lock was given up."""
    if not isinstance(error, OperationalError):
        return False
    code = getattr(error.__cause__, "pgcode", None)
    return code in _GIVEN_UP if code else "is locked" in str(error)


def limit_patience(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """For each new connection of the web server."""
    setting = "PRAGMA busy_timeout" if connection.vendor == "sqlite" else "SET lock_timeout"
    with connection.cursor() as cursor:
        cursor.execute(f"{setting} = {PATIENCE_SECONDS * 1000:.0f}")


@contextmanager
def sqlite_patience(seconds: float) -> Iterator[None]:
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    driver = connection.connection
    (before,) = driver.execute("PRAGMA busy_timeout").fetchone()
    driver.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA busy_timeout = {before:d}")


class WaitingRoom:
    def __init__(self) -> None:
        self._places = Semaphore(PLACES)
        self._moved_at = time.monotonic()
        # The last to leave gave up, so whoever takes its place is no sign of movement.
        self._are_giving_up = False

    @contextmanager
    def visit(self) -> Iterator[None]:
        """Around one request."""
        has_place: bool | None = None
        gave_up = False

        def guard(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            nonlocal has_place, gave_up
            if not _MAY_WAIT.search(sql):
                return execute(sql, *rest)
            if has_place is None:
                has_place = self._take_place()
            try:
                return execute(sql, *rest) if has_place else _in_a_moment(execute, sql, *rest)
            except OperationalError:
                gave_up = True
                raise

        try:
            with connection.execute_wrapper(guard):
                yield
        finally:
            if has_place:
                self._are_giving_up = gave_up
                if not gave_up:
                    self._moved_at = time.monotonic()
                self._places.release()

    def _take_place(self) -> bool:
        if self._places.acquire(blocking=False):
            if not self._are_giving_up:
                self._moved_at = time.monotonic()
            return True
        while (left := self._moved_at + STALLED_SECONDS - time.monotonic()) > 0:
            if self._places.acquire(timeout=left):
                return True
        return False


def _in_a_moment(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    if connection.vendor == "postgresql":
        # Outside a transaction, the two statements make one of their own.
        return execute(f"SET LOCAL lock_timeout = {MOMENT_SECONDS * 1000:.0f}; {sql}", *rest)
    with sqlite_patience(MOMENT_SECONDS):
        return execute(sql, *rest)
