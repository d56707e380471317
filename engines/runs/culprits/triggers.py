"""What starts a search for culprits: the crash of a worker's run, or of a command's."""

from common.errors import Refused
from common.progress import Progress
from engines.runs.foreground import run_with_networks
from engines.runs.registry import ENGINES, engines
from jobs.models import Event
from jobs.outages import is_outage
from jobs.services import request_job, run_now

JOB = "triage"


def hear(events: list[Event]) -> None:
    crashed = {event.payload["kind"] for event in events}
    for engine in engines():
        if crashed & {engine.job, engine.fresh_job, engine.networks_job}:
            request_job(kind=JOB, payload={"engine": engine.job})


def run_past_culprits(*, engine: str, progress: Progress) -> None:
    """For a command, which has no worker to train the networks or look for culprits after it."""
    while True:
        try:
            run_with_networks(ENGINES[engine], progress)
            return
        except Exception as error:
            if isinstance(error, Refused) or is_outage(error):
                raise
            if not run_now(kind=JOB, progress=progress, payload={"engine": engine}):
                raise
