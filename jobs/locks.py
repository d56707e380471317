"""Named locks that behave alike on SQLite and PostgreSQL."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, Error, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.transaction import TransactionManagementError
from filelock import FileLock, Timeout

from jobs.outages import Outage

T = TypeVar("T")

POLL_SECONDS = 0.2
# The server then notices within a minute that a holder's whole machine is gone.
_KEEP_ALIVE = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
    "SET tcp_keepalives_count = 3; SET idle_session_timeout = 0;"
)

_shared = ContextVar("shared", default="")


class NeedsWholeLock(Exception):
    """Has `share_lock` roll its work back, and start again under `lock`."""


def lock(name: str) -> None:
    """Hold the named lock until the current transaction ends."""
    if not connection.in_atomic_block:
        raise TransactionManagementError(f"The lock {name!r} needs a transaction.")
    # On SQLite a transaction holds the only write lock from its start.
    if connection.vendor == "postgresql" and name != _shared.get():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_number(name)])


def share_lock(name: str, work: Callable[[], T], *, with_rows: Callable[[Callable[[], T]], T]) -> T:
    """Do `work` in a transaction that keeps out whoever calls `lock`, but not others who share it.

    `with_rows` calls `work` once it has locked the rows that those others must not touch. Inside,
    `lock(name)` does nothing, since two who shared it and then asked for all of it would deadlock.
    Nor may the caller's own transaction take it afterwards, unless it did before.

    On SQLite, and after `NeedsWholeLock`, `work` is done under `lock`.
    """
    if name == _shared.get():
        with transaction.atomic():
            return with_rows(work)
    if connection.vendor == "postgresql":
        token = _shared.set(name)
        try:
            with suppress(NeedsWholeLock), transaction.atomic():
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_xact_lock_shared(%s)", [_number(name)])
                return with_rows(work)
        finally:
            _shared.reset(token)
    with transaction.atomic():
        lock(name)
        return work()


def require_whole(name: str) -> None:
    if name == _shared.get():
        raise NeedsWholeLock


@contextmanager
def process_lock(name: str, *, fenced: bool = False) -> Iterator[bool]:
    """Try to hold the named lock across transactions, and yield whether that succeeded.

    The system frees the lock the moment its holder dies. Unlike a heartbeat, it neither lapses
    while native code keeps the interpreter busy nor outlasts a killed process.

    On PostgreSQL it also dies with the server, while its holder lives on. If it is `fenced`, the
    holder's queries fail from then on, and nobody else gets it while one of them could succeed.
    """
    number = _number(f"process.{name}")
    if connection.vendor != "postgresql":
        with _file_lock(number) as held:
            yield held
        return
    with _session_lock(number) as session:
        if session is None or not fenced:
            yield session is not None
            return
        with _fence(_number(f"fence.{name}"), session) as held:
            yield held


@contextmanager
def wait_for_process_lock(
    name: str, *, on_wait: Callable[[], object] | None = None, fenced: bool = False
) -> Iterator[None]:
    """Hold the named process lock, calling `on_wait` once if another process has it."""
    while True:
        with process_lock(name, fenced=fenced) as held:
            if held:
                yield
                return
        if on_wait is not None:
            on_wait()
            on_wait = None
        time.sleep(POLL_SECONDS)


@contextmanager
def _session_lock(number: int) -> Iterator[BaseDatabaseWrapper | None]:
    # A connection of its own, which nothing that the holder does with the usual one can close.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own:
        if not _take(own, number):
            yield None
            return
        try:
            yield own
        finally:
            # Closing frees it too, but only a moment after the next taker may have tried.
            _give_back(own, number)


@contextmanager
def _fence(number: int, session: BaseDatabaseWrapper) -> Iterator[bool]:
    """A second lock, on the working connection. A new one gets it only while `session` lives."""
    working = connections[DEFAULT_DB_ALIAS]

    def admit(connection: BaseDatabaseWrapper, **_: Any) -> None:
        if connection is working and not (_take(working, number) and session.is_usable()):
            working.close()
            raise Outage("The database dropped this job's lock.")

    if not _take(working, number):
        yield False
        return
    connection_created.connect(admit)
    try:
        yield True
    finally:
        connection_created.disconnect(admit)
        _give_back(working, number)


def _take(session: BaseDatabaseWrapper, number: int) -> bool:
    with session.cursor() as cursor:
        cursor.execute(f"{_KEEP_ALIVE} SELECT pg_try_advisory_lock(%s)", [number])
        return bool(cursor.fetchone()[0])


def _give_back(session: BaseDatabaseWrapper, number: int) -> None:
    if session.connection is not None:
        # The driver's own cursor, which still works in a transaction that Django means to undo.
        with suppress(Error), session.wrap_database_errors, session.connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [number])


@contextmanager
def _file_lock(number: int) -> Iterator[bool]:
    file_lock = FileLock(f"{connection.settings_dict['NAME']}-locks/{number:x}")
    try:
        file_lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        file_lock.release()


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
