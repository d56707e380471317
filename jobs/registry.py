"""The kinds of background work. Apps register theirs at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


# A worker's `cpu` and `gpu` queues carry chunks. The jobs of either have a queue of their own.
JOB_QUEUES = {"cpu": "jobs", "gpu": "runs"}


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: str
    label: "StrOrPromise"
    queue: str
    pending: Callable[[], bool] | None

    @property
    def task(self) -> str:
        """Its name in Celery: the handler's package and function, as in `matcher.run`."""
        return f"{self.handler.partition('.')[0]}.{self.handler.rpartition('.')[2]}"

    @property
    def celery_queue(self) -> str:
        return JOB_QUEUES[self.queue]


KINDS: dict[str, JobKind] = {}


def register_job(
    kind: str,
    handler: str,
    label: "StrOrPromise",
    queue: str = "cpu",
    pending: Callable[[], bool] | None = None,
) -> None:
    """Register `handler(progress=..., **payload)`, which must be safe to run twice.

    The handler is a dotted path, so that only the process that runs it pays for its imports.
    While the cheap `pending()` is true, the sweep keeps requesting the job.
    """
    KINDS[kind] = JobKind(kind, handler, label, queue, pending)
