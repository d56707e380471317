"""For a command, which has no worker to look for culprits after it."""

from jobs.errors import Refused
from jobs.outages import is_outage
from jobs.progress import Progress
from jobs.services import run_now
from triage import names


def run_past_culprits(*, engine: str, progress: Progress) -> None:
    while True:
        try:
            run_now(kind=engine, progress=progress)
            return
        except Exception as error:
            if isinstance(error, Refused) or is_outage(error):
                raise
            if not run_now(kind=names.JOB, progress=progress, payload={"engine": engine}):
                raise
