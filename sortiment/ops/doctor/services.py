"""Whether the database, the queue, the storage and the workers are there and keeping up."""

import os
import shutil
import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from catalog.storage_marks import own_mark, read_ownership, storage_name
from common.progress import counted
from jobs import broker
from jobs.models import Delivery, Job
from jobs.presence import live_workers
from jobs.registry import KINDS
from jobs.selectors import active_jobs, failed_jobs
from matcher.runs.selectors import awaiting_approval
from sortiment.config.logs import without_secrets
from sortiment.ops.doctor.findings import Finding, fine, problem, warning
from sortiment.schema import is_behind

OVERDUE = timedelta(minutes=10)
SILENT_SCHEDULER_SECONDS = 120
LITTLE_SPACE = 1 << 30
_FAILURES_SHOWN = 5


def database() -> Iterator[Finding]:
    loader = MigrationLoader(connection)
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if unknown:
        yield problem("A later version of Sortiment has migrated it.", "Upgrade this machine.")
    elif is_behind():
        yield problem("It lacks tables that this version needs.", "Run: sortiment migrate")
    else:
        yield fine(f"{connection.display_name} answers, and is up to date.")


def queue() -> Iterator[Finding]:
    broker.waiting_messages()
    yield fine("The file in the home is in use." if broker.IS_EMBEDDED else "Redis answers.")


def queue_reach() -> Iterator[Finding]:
    is_shared = connection.vendor != "sqlite" and os.environ.get("SORTIMENT_STORAGE")
    if broker.IS_EMBEDDED and is_shared:
        text = "REDIS_URL is not set, so messages reach only the workers that use this home."
        yield warning(text, "With several machines, set it to the same on all.")


def storage() -> Iterator[Finding]:
    content = uuid4().hex
    name = default_storage.save(f"chunks/probe-{content}", ContentFile(content.encode()))
    try:
        with default_storage.open(name) as file:
            if file.read() != content.encode():
                raise OSError("A file came back changed.")
    finally:
        default_storage.delete(name)
    yield fine(f"A file was written, read and deleted in {storage_name()}.")
    if isinstance(default_storage, FileSystemStorage):
        free = shutil.disk_usage(default_storage.location).free
        if free < LITTLE_SPACE:
            advice = "Make room. `sortiment cleanup` removes what is no longer needed."
            yield warning(f"Only {free >> 20:,} MB are free.", advice)


def storage_owner() -> Iterator[Finding]:
    ownership = read_ownership()
    if not ownership.fault:
        return
    if ownership.is_ours:
        advice = "The clean-up removes no file. Once that database is out of use, delete its mark."
    else:
        advice = (
            "Check SORTIMENT_STORAGE, DATABASE_URL and SORTIMENT_HOME. "
            f"Only if all are right, put an empty file {own_mark()} in the storage."
        )
    yield problem(ownership.fault, advice)


def workers() -> Iterator[Finding]:
    live = live_workers()
    overdue = active_jobs().filter(run_after__lt=timezone.now() - OVERDUE)
    running = set(overdue.filter(status=Job.Status.RUNNING).values_list("kind", flat=True))
    # One that waits behind a run of its own kind is in its turn.
    stuck = set(overdue.values_list("kind", flat=True)) - running
    for name in sorted({kind.queue for kind in KINDS.values()}):
        serving = sum(name in worker.queues for worker in live)
        waiting = [str(KINDS[k].label) for k in sorted(stuck & {*KINDS}) if KINDS[k].queue == name]
        start = f"Run `sortiment serve`, or `sortiment worker --queue {name}`."
        if waiting and serving:
            advice = "Check that a scheduler is running, and that all use the same REDIS_URL."
            yield problem(f"The {name} queue's workers do not start: {', '.join(waiting)}.", advice)
        elif waiting and not broker.IS_EMBEDDED:  # a home may be used by commands alone
            yield problem(f"None serves the {name} queue, which has: {', '.join(waiting)}.", start)
        elif serving:
            yield fine(f"The {name} queue has {counted(serving, 'worker')}.")
        else:
            yield warning(f"None serves the {name} queue.", start)


def scheduler() -> Iterator[Finding]:
    # The sweeps go to the cpu workers, and the lack of one is a finding of its own.
    heard = [max(each.started, each.swept) for each in live_workers() if "cpu" in each.queues]
    if heard and not broker.IS_EMBEDDED and max(heard) < time.time() - SILENT_SCHEDULER_SECONDS:
        text = "None has been heard from lately, so retries and due work wait."
        yield problem(text, "Run `sortiment scheduler`, with the workers' REDIS_URL.")


def jobs() -> Iterator[Finding]:
    failed = list(failed_jobs()[:_FAILURES_SHOWN])
    for job in failed:
        text = without_secrets(f"{job.label} failed (job {job.pk}): {job.error}")
        yield problem(text, "Mend the cause, then try it again on the Jobs page.")
    late = Delivery.objects.filter(event__created_at__lt=timezone.now() - OVERDUE)
    if consumers := sorted(late.values_list("consumer", flat=True).distinct()):
        text = f"News of changes has long been waiting for: {', '.join(consumers)}."
        finding = warning if broker.IS_EMBEDDED and not live_workers() else problem
        yield finding(text, "Start a worker. If one is running, its log says what fails.")
    if not failed and not consumers:
        yield fine("No failure stands.")


def approval() -> Iterator[Finding]:
    if run := awaiting_approval():
        yield warning(
            f"Run {run.pk} awaits approval. It would change {run.at_stake:,} of "
            f"{run.published:,} published products.",
            f"See `sortiment runs show {run.pk}`, then approve or discard it, or mend its cause.",
        )
    else:
        yield fine("No run awaits approval.")
