"""The kinds of background work. Apps register theirs at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: str
    label: "StrOrPromise"
    queue: str
    pending: Callable[[], bool] | None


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
