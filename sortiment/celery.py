"""The Celery app as `sortiment worker` runs it."""

import os
from typing import Any

import django
from celery import signals
from kombu.transport import sqlalchemy

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sortiment.settings")
# Django's checks import every view, and a worker shows none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")
django.setup()

from jobs import tasks  # noqa: E402
from jobs.broker import app  # noqa: E402

SWEEP_SECONDS = 10
TIDY_SECONDS = 600

app.conf.update(
    # A task only wakes one of the worker's processes, or delivers the outbox.
    worker_pool="threads",
    worker_concurrency=8,
    worker_prefetch_multiplier=32,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    # Both tasks are safe to repeat, so every worker may run a scheduler, and none keeps state.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
        for task, seconds in [("jobs.sweep", SWEEP_SECONDS), ("jobs.tidy", TIDY_SECONDS)]
    },
)
sqlalchemy.Transport.polling_interval = 0.2  # this transport reads it from nowhere else


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """That this signal has a receiver is what stops Celery from replacing the handlers."""


@signals.worker_ready.connect
def sweep_at_once(**_: Any) -> None:
    tasks.find_lost_work.delay()
