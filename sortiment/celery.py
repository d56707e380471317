"""The Celery app as workers run it, and as `celery -A sortiment` finds it."""

import os
from typing import Any

import django
from celery import signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sortiment.settings")
# Django's checks import every view, and a worker shows none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")
django.setup()

from jobs.broker import app  # noqa: E402

SWEEP_SECONDS = 10
TIDY_SECONDS = 600

app.autodiscover_tasks()
app.conf.update(
    # Far above a run over a million offers. The job fails, or in native code is killed.
    task_soft_time_limit=24 * 3600,
    task_time_limit=24 * 3600 + 300,
    # In KiB. Python seldom gives memory back, so such a process is replaced after its task.
    worker_max_memory_per_child=3 << 20,
    worker_autoscaler="sortiment.ops.serving.scaling:Scaler",
    # On a busy machine a new process may take longer to start than Celery's four seconds.
    worker_proc_alive_timeout=60,
    worker_lost_wait=1,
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


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """That this signal has a receiver is what stops Celery from replacing the handlers."""
