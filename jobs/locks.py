"""Named locks that behave alike on SQLite and PostgreSQL."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.transaction import TransactionManagementError
from filelock import FileLock, Timeout

POLL_SECONDS = 0.2


def lock(name: str) -> None:
    """Hold the named lock until the current transaction ends."""
    if not connection.in_atomic_block:
        raise TransactionManagementError(f"The lock {name!r} needs a transaction.")
    # On SQLite a transaction holds the only write lock from its start.
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_number(name)])


@contextmanager
def process_lock(name: str) -> Iterator[bool]:
    """Try to hold the named lock across transactions, and yield whether that succeeded.

    The system frees the lock the moment its holder dies. Unlike a heartbeat, it neither lapses
    while native code keeps the interpreter busy nor outlasts a killed process.
    """
    attempt = _session_lock if connection.vendor == "postgresql" else _file_lock
    with attempt(_number(f"process.{name}")) as held:
        yield held


@contextmanager
def wait_for_process_lock(
    name: str, *, on_wait: Callable[[], object] | None = None
) -> Iterator[None]:
    """Hold the named process lock, calling `on_wait` once if another process has it."""
    while True:
        with process_lock(name) as held:
            if held:
                yield
                return
        if on_wait is not None:
            on_wait()
            on_wait = None
        time.sleep(POLL_SECONDS)


@contextmanager
def _session_lock(number: int) -> Iterator[bool]:
    # A connection of its own, which nothing that the holder does with the usual one can close.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        # The server then notices within a minute that the holder's whole machine is gone.
        cursor.execute(
            "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
            "SET tcp_keepalives_count = 3; SET idle_session_timeout = 0"
        )
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [number])
        (held,) = cursor.fetchone()
        try:
            yield held
        finally:
            # Closing frees it too, but only a moment after the next taker may have tried.
            if held and own.is_usable():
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
