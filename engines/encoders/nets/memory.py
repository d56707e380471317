"""Smaller batches after the device has run out of memory."""

import logging
from collections.abc import Callable
from typing import TypeVar

from common.errors import Refused
from common.messages import Message

logger = logging.getLogger(__name__)

# cuDNN's and XLA's shortages arrive inside errors of other types.
_SIGNS = ("resourceexhausted", "resource_exhausted", "out of memory", "alloc_failed")

Result = TypeVar("Result")


class BatchSize:
    """Halves until the work fits, and stays there."""

    def __init__(self, rows: int) -> None:
        self.rows = rows

    def attempt(self, work: Callable[[int], Result]) -> Result:
        first = self.rows
        while True:
            try:
                return work(self.rows)
            except Exception as error:
                if not _is_out_of_memory(error):
                    raise
                if self.rows == 1:
                    # The batch was not the cause, so the next job should not crawl.
                    self.rows = first
                    raise Refused(
                        Message("The device is out of memory, even for a batch of one.")
                    ) from error
            self.rows //= 2
            logger.warning("The device ran out of memory. Batches now hold %d.", self.rows)


def _is_out_of_memory(error: Exception) -> bool:
    said = f"{type(error).__name__} {error}".lower()
    return isinstance(error, MemoryError) or any(sign in said for sign in _SIGNS)
