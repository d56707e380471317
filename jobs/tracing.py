"""Whose work this is: the ids that every log line carries."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jobs.models import Job

logger = logging.getLogger("sortiment.jobs")

REQUEST_ID_LENGTH = 64

_ids: ContextVar[Mapping[str, object]] = ContextVar("ids", default=MappingProxyType({}))


@contextmanager
def traced(**ids: object) -> Iterator[None]:
    """Add to the ids in force. An empty one hides what it replaces."""
    token = _ids.set({name: value for name, value in {**_ids.get(), **ids}.items() if value})
    try:
        yield
    finally:
        _ids.reset(token)


@contextmanager
def traced_job(job: "Job") -> Iterator[None]:
    began = time.monotonic()
    with traced(request_id=job.request_id, job_id=job.pk, job_kind=job.kind):
        logger.info("Began a job", extra={"facts": {"attempt": job.attempts}})
        try:
            yield
        finally:
            facts = {"status": str(job.status), "seconds": round(time.monotonic() - began, 2)}
            logger.info("Left a job", extra={"facts": facts})


def current_ids() -> Mapping[str, object]:
    return _ids.get()


def current_request_id() -> str:
    """As a column's default, it lets work that is done later name the request behind it."""
    return str(_ids.get().get("request_id", ""))
