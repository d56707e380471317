from datetime import timedelta

import pytest
from django.utils import timezone

from jobs import outbox, selectors
from jobs.models import Event, Job
from jobs.services import request_job
from jobs.sweep import FIRST_PAUSE, forget_old_work, sweep

pytestmark = pytest.mark.django_db


def ended(status, *, ago):
    return Job.objects.create(kind="match", status=status, finished_at=timezone.now() - ago)


def test_job_requested_while_the_broker_is_down_is_sent_by_the_sweep(
    register, messages, django_capture_on_commit_callbacks
):
    from jobs.broker import app

    def refuse(*args, **options):
        raise ConnectionRefusedError

    register("match", print)
    with pytest.MonkeyPatch.context() as down, django_capture_on_commit_callbacks(execute=True):
        down.setattr(app, "send_task", refuse)
        request_job(kind="match")

    with django_capture_on_commit_callbacks(execute=True):
        sweep()

    assert messages == ["test_handlers.match"]


def test_pending_work_is_requested_once(register):
    register("broken", print, pending=lambda: 1 / 0)
    register("idle", print, pending=lambda: False)
    register("match", print, pending=lambda: True)

    sweep()
    Job.objects.update(status=Job.Status.RUNNING)
    sweep()

    assert [job.kind for job in selectors.active_jobs()] == ["match"]


@pytest.mark.parametrize(
    ("history", "requested"),
    [
        (["failed"], True),
        (["failed", "failed", "failed"], False),
        (["failed", "done", "failed", "failed"], True),
    ],
)
def test_pause_grows_with_failures_in_a_row(register, history, requested):
    register("match", print, pending=lambda: True)
    for age, status in enumerate(history):
        ended(status, ago=FIRST_PAUSE * (1.5 + age))

    sweep()

    assert selectors.active_jobs().exists() == requested


def test_old_history_is_forgotten_but_never_undelivered_news():
    outbox.subscribe("slow", ["awaited"], print)
    outbox.publish("awaited", {})
    outbox.publish("unheard", {})
    Event.objects.update(created_at=timezone.now() - timedelta(days=90))
    ended("done", ago=timedelta(days=90))
    recent = ended("done", ago=timedelta(days=1))

    forget_old_work()

    assert [event.topic for event in Event.objects.all()] == ["awaited"]
    assert list(Job.objects.all()) == [recent]
