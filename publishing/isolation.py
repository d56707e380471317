"""Transactions that see the catalog as it was at one moment, and make no curator wait."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from publishing.models import Upkeep


@contextmanager
def one_moment() -> Iterator[None]:
    """For reading. Else a merge that commits between two queries would be seen by halves."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with _repeatable():
            yield
        return
    # `atomic` would wait for the write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def _repeatable() -> Iterator[None]:
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        # On SQLite a transaction holds the only write lock from its start.
        if connection.vendor == "postgresql" and is_outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


@contextmanager
def sole_publisher() -> Iterator[None]:
    """One at a time until it commits, which is why changes are numbered in commit order."""
    with _repeatable():
        if connection.vendor == "postgresql":
            # An advisory lock is taken by a query, which would fix the moment before the wait.
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {Upkeep._meta.db_table} IN EXCLUSIVE MODE")
        yield
