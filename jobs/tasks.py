from jobs import broker, outbox, pulse, runner, sweep
from jobs.broker import app
from jobs.workers import crew


@app.task(name="jobs.run_next")
def run_next(kind: str) -> None:
    if runner.is_ready(kind=kind):
        crew.do_job(kind)


@app.task(name="jobs.do_parts")
def do_parts(queue: str) -> None:
    crew.do_parts(queue)


@app.task(name="jobs.drain_outbox")
def drain_outbox() -> None:
    outbox.drain()


@app.task(name="jobs.sweep")
def find_lost_work() -> None:
    pulse.note_sweep()
    sweep.sweep()


@app.task(name="jobs.tidy")
def tidy() -> None:
    sweep.forget_old_work()
    broker.forget_consumed_messages()
