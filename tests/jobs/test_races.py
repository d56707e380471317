import os
import subprocess
import sys
from threading import Event
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.db.transaction import TransactionManagementError

from common.progress import SILENT
from jobs import outbox, selectors
from jobs.locks import lock
from jobs.models import Job
from jobs.runner import run_next
from jobs.services import request_job, run_now
from tests.support.threads import PATIENCE, at_once, in_thread

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]

# Holds the interpreter in native code for good, as training does for minutes.
ENDLESS_JOB = """
import ctypes, sys, django
django.setup()
from django.db import connection
from jobs.registry import register_job
from jobs.runner import run_next

def endless(progress):
    print("started", flush=True)
    ctypes.PyDLL(None).pause()

connection.settings_dict["NAME"] = sys.argv[1]
register_job("match", handler="__main__.endless", label="Matching")
run_next(kind="match")
"""


def test_lock_lets_one_transaction_through_at_a_time():
    counter = Job.objects.create(kind="counter")

    def count():
        for _ in range(20):
            with transaction.atomic():
                lock("counter")
                Job.objects.update(done=Job.objects.get().done + 1)

    at_once(*[count] * 4)

    counter.refresh_from_db()
    assert counter.done == 80


def test_lock_outside_a_transaction_is_an_error():
    with pytest.raises(TransactionManagementError):
        lock("counter")


def test_competing_workers_run_each_job_once_and_in_order(register):
    stored = []
    register("upload", lambda progress, number: stored.append(number))
    for number in range(10):
        request_job(kind="upload", payload={"number": number})

    def work():
        while selectors.active_jobs().exists():
            run_next(kind="upload")

    at_once(*[work] * 3)

    assert stored == list(range(10))


def test_long_job_holds_up_its_own_kind_and_no_other(register):
    started, may_end, told_to_wait = Event(), Event(), Event()
    log = []

    def match(progress):
        log.append("match begins")
        started.set()
        may_end.wait(PATIENCE)
        log.append("match ends")

    register("match", match)
    register("upload", lambda progress: log.append("upload"))
    request_job(kind="match")
    worker = in_thread(lambda: run_next(kind="match"))
    assert started.wait(PATIENCE)

    terminal = SimpleNamespace(note=lambda message: told_to_wait.set())
    command = in_thread(lambda: run_now(kind="match", progress=terminal))
    assert told_to_wait.wait(PATIENCE)
    run_now(kind="upload", progress=SILENT)
    may_end.set()
    worker.result(PATIENCE)
    command.result(PATIENCE)

    assert log == ["match begins", "upload", "match ends", "match begins", "match ends"]


def test_busy_job_keeps_its_turn_and_a_killed_one_loses_it(register):
    register("match", lambda progress: "finished")
    request_job(kind="match")
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS_JOB, connection.settings_dict["NAME"]],
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"},
        stdout=subprocess.PIPE,
    ) as worker:
        try:
            assert worker.stdout.readline() == b"started\n"
            assert not run_next(kind="match")
            assert selectors.active_jobs().get().status == Job.Status.RUNNING
        finally:
            worker.kill()

    assert run_now(kind="match", progress=SILENT) == "finished"
    assert not selectors.active_jobs()


def test_no_change_is_left_without_a_run_after_it(register):
    seen = []
    register("match", lambda progress: seen.append(Job.objects.filter(kind="change").count()))

    def change():
        for _ in range(15):
            with transaction.atomic():
                request_job(kind="match")
                Job.objects.create(kind="change", status=Job.Status.DONE)

    writers = [in_thread(change) for _ in range(3)]
    while not all(writer.done() for writer in writers) or selectors.active_jobs().exists():
        run_next(kind="match")

    assert seen[-1] == 45


def test_racing_publishers_and_drainers_deliver_everything_once():
    heard = []
    outbox.subscribe("listener", ["a"], lambda events: heard.extend(e.payload["n"] for e in events))

    def publish_and_drain(numbers):
        for number in numbers:
            with transaction.atomic():
                outbox.publish("a", {"n": number})
            outbox.drain()

    at_once(*[lambda first=first: publish_and_drain(range(first, 60, 3)) for first in range(3)])

    assert sorted(heard) == list(range(60))


def test_event_that_commits_after_a_later_one_is_still_delivered():
    heard = []
    outbox.subscribe("listener", ["a"], lambda events: heard.extend(e.payload["n"] for e in events))

    def overtake():
        outbox.publish("a", {"n": 2})
        outbox.drain()

    with transaction.atomic():
        outbox.publish("a", {"n": 1})
        later = in_thread(overtake)
        if connection.vendor == "postgresql":  # SQLite has one writer, so nothing can overtake
            later.result(PATIENCE)
    later.result(PATIENCE)
    outbox.drain()

    assert sorted(heard) == [1, 2]
