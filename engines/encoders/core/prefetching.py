"""Reads ahead in threads, so that a network does not wait for files."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

# More than there are cores, since some wait for the storage.
THREADS = min(32, (os.cpu_count() or 1) + 2)

Item = TypeVar("Item")
Result = TypeVar("Result")


def prefetched(
    read: Callable[[Item], Result], items: Iterable[Item], *, ahead: int = 2 * THREADS
) -> Iterator[Result]:
    """Like `map`, with up to `ahead` results made in advance. `read` must not use the database."""
    remaining, pool = iter(items), ThreadPoolExecutor(THREADS, "prefetch")
    try:
        coming = deque(pool.submit(read, item) for item in islice(remaining, ahead))
        while coming:
            yield coming.popleft().result()
            coming.extend(pool.submit(read, item) for item in islice(remaining, 1))
    finally:
        pool.shutdown(cancel_futures=True)
