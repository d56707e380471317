import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import connection, transaction


class Timing(NamedTuple):
    seconds: float
    # The seconds and the text of each.
    queries: list[tuple[float, str]]
    status: int
    name: str

    def __str__(self) -> str:
        in_database = sum(seconds for seconds, _ in self.queries)
        times = f"{1000 * self.seconds:8.0f} {1000 * in_database:12.0f}"
        return f"{times} {len(self.queries):8} {self.status:7}  {self.name}"


@contextmanager
def rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def timed(name: str, call: Callable[[], int]) -> Timing:
    """`call` returns its status."""
    queries: list[tuple[float, str]] = []

    def watch(execute: Callable[..., Any], *statement: Any) -> Any:
        started = time.perf_counter()
        try:
            return execute(*statement)
        finally:
            queries.append((time.perf_counter() - started, statement[0]))

    with rolled_back(), connection.execute_wrapper(watch):
        started = time.perf_counter()
        status = call()
        return Timing(time.perf_counter() - started, queries, status, name)
