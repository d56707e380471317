"""What starts a search for culprits."""

from engines.runs import names
from engines.runs.registry import ENGINES
from jobs.models import Event
from jobs.services import request_job


def hear(events: list[Event]) -> None:
    crashed = {event.payload["kind"] for event in events}
    for engine in ENGINES.values():
        if crashed & {engine.job, *engine.other_jobs}:
            request_job(kind=names.JOB, payload={"engine": engine.job})
