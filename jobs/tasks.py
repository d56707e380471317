"""A task for each kind of job, named as `celery inspect` shows it, and the upkeep."""

from jobs import broker, outbox, runner, sweep
from jobs.broker import app
from jobs.registry import KINDS, JobKind


def _add_task(kind: JobKind) -> None:
    @app.task(name=kind.task, shared=False)
    def run_next() -> None:
        runner.run_next(kind=kind.name)


for _kind in KINDS.values():
    _add_task(_kind)


@app.task(name="jobs.drain_outbox")
def drain_outbox() -> None:
    outbox.drain()


@app.task(name="jobs.sweep")
def find_lost_work() -> None:
    sweep.sweep()


@app.task(name="jobs.tidy")
def tidy() -> None:
    sweep.forget_old_work()
    broker.forget_consumed_messages()
