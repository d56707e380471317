"""An engine's jobs in a command's own process, in the order in which workers would take them."""

from common.progress import Progress
from engines.runs.registry import Engine
from jobs.models import Job
from jobs.selectors import active_jobs
from jobs.services import run_now


def run_with_networks(engine: Engine, progress: Progress) -> None:
    """A run, the networks that it asks for, and the run that takes them in."""
    run_now(kind=engine.job, progress=progress)
    if asked := active_jobs().filter(kind=engine.networks_job).last():
        run_now(kind=asked.kind, progress=progress, payload=asked.payload)
        if Job.objects.filter(kind=engine.job, pk__gt=asked.pk).exists():
            run_now(kind=engine.job, progress=progress)
