"""For a command, which has no worker to look for culprits after it."""

from common.errors import Refused
from common.progress import Progress
from engines.runs import names
from jobs.outages import is_outage
from jobs.services import run_now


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
