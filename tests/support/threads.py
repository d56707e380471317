from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier, Event

from django.db import OperationalError, connection, transaction

PATIENCE = 60  # seconds; only a failing test waits this long


def in_thread(work):
    """Start `work` with a database connection of its own, and return its future."""

    def work_and_close():
        try:
            return work()
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(work_and_close)
    pool.shutdown(wait=False)
    return future


def at_once(*works):
    """Start the functions at the same moment, and return their results."""
    barrier = Barrier(len(works))
    futures = [in_thread(lambda work=work: (barrier.wait(PATIENCE), work())[1]) for work in works]
    return [future.result(PATIENCE) for future in futures]


@contextmanager
def stalled(work):
    """Do `work` in another thread, and keep its transaction open meanwhile."""
    done, may_commit = Event(), Event()

    def work_and_stall():
        with transaction.atomic():
            try:
                work()
            finally:
                done.set()
            assert may_commit.wait(PATIENCE)

    future = in_thread(work_and_stall)
    try:
        assert done.wait(PATIENCE)
        yield
    finally:
        may_commit.set()
        future.result(PATIENCE)


def must_wait(work):
    with connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = 100")
    try:
        work()
    except OperationalError as error:
        return "lock timeout" in str(error)
    finally:
        connection.close()
    return False
