import os
import subprocess
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from celery import group
from celery.result import AsyncResult
from django.conf import settings as django_settings
from django.core.files.storage import default_storage
from django.db import transaction

from jobs import chunks, processes
from jobs.broker import app, waiting_messages
from jobs.chunks import spread
from jobs.presence import Worker, live_workers, present
from tests.jobs.chunk_tasks import (
    broken,
    deadly_elsewhere,
    hanging_elsewhere,
    scaled,
    scaled_after_another,
)

pytestmark = pytest.mark.django_db(transaction=True)

NUMBERS = [{"n": np.array(n)} for n in range(12)]
HERE = {"home": np.array(os.getpid())}


def numbers(results):
    return [int(result["n"]) for result in results]


def done_elsewhere(results):
    return [int(result["n"]) for result in results if result["process"] != os.getpid()]


def files_left():
    return default_storage.listdir(chunks.SCRATCH_FOLDER)[1]


@pytest.fixture
def announced(monkeypatch):
    """A worker that is there, and takes nothing."""
    monkeypatch.setattr(chunks, "PATIENCE_SECONDS", 0.05)
    with present(Worker("elsewhere", ["cpu"])):
        yield
    with app.connection_for_write() as connection:
        connection.default_channel.queue_purge("cpu")


@pytest.fixture
def same_settings(monkeypatch, settings, tmp_path):
    """Other processes share this one's queue and files."""
    (tmp_path / "same_settings.py").write_text(
        f"from tests.settings import *\nMEDIA_ROOT = {str(settings.MEDIA_ROOT)!r}\n"
        f"BROKER_URL = {django_settings.BROKER_URL!r}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "same_settings")


@pytest.fixture
def own_processes(same_settings, monkeypatch):
    monkeypatch.setattr(processes, "usual_processes", lambda: 2)
    with processes.on_all_cores():
        yield


def test_worker_does_the_chunks_and_the_job_makes_up_for_what_fails_there(
    announced, same_settings, monkeypatch
):
    monkeypatch.setattr(chunks, "PATIENCE_SECONDS", 120)
    waiting_messages()
    options = "-A sortiment -q worker -I tests.jobs.chunk_tasks -Q cpu -c 2 -n cpu@elsewhere"
    with subprocess.Popen([sys.executable, "-m", "celery", *options.split()]) as worker:
        try:
            tripled = list(spread(scaled, NUMBERS, {"by": np.array(3)}))
            after_a_death = list(spread(deadly_elsewhere, NUMBERS, HERE))
            after_the_time_limit = list(spread(hanging_elsewhere, NUMBERS[:2], HERE))
            with pytest.raises(ValueError, match="no good"):
                list(spread(broken, NUMBERS[:2]))
        finally:
            worker.terminate()

    assert numbers(tripled) == done_elsewhere(tripled) == [3 * n for n in range(12)]
    assert numbers(after_a_death) == [*range(12)]
    assert done_elsewhere(after_a_death) == [n for n in range(12) if n != 3]
    assert numbers(after_the_time_limit) == [0, 1]
    assert 0 not in done_elsewhere(after_the_time_limit)
    assert not files_left()


def test_command_shares_its_chunks_with_processes_of_its_own(own_processes):
    results = list(spread(scaled_after_another, NUMBERS[:1] + NUMBERS[10:], HERE))

    assert numbers(results) == [0, 10, 11]
    assert done_elsewhere(results)[-1] == 11
    assert not files_left()


def test_command_goes_on_after_one_of_its_processes_has_died(own_processes):
    assert processes.own_pool.get().submit(os._exit, 1).exception()

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]


def test_without_a_worker_nothing_is_sent(monkeypatch):
    monkeypatch.setattr(chunks, "group", None)

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]


def test_job_does_the_chunks_that_no_worker_takes(announced):
    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]

    assert waiting_messages()["cpu"] == 12
    assert not files_left()


@pytest.mark.parametrize(("has_networks", "sent"), [(False, 1), (True, 0)])
def test_single_chunk_is_sent_only_to_spare_a_run_the_loading_of_the_networks(
    announced, monkeypatch, has_networks, sent
):
    monkeypatch.setattr(chunks, "in_worker", lambda: True)
    monkeypatch.setattr(chunks, "sys", SimpleNamespace(modules=["keras"] * has_networks))
    monkeypatch.setattr(scaled, "chunk_queue", "gpu")
    waiting = waiting_messages()["gpu"]

    assert numbers(spread(scaled, NUMBERS[5:6])) == [5]
    assert waiting_messages()["gpu"] == waiting + sent


@pytest.mark.parametrize(("gpu_workers", "sent"), [(1, 0), (2, 12)])
def test_job_that_has_the_networks_loaded_shares_them_only_among_several_workers(
    monkeypatch, gpu_workers, sent
):
    monkeypatch.setattr(chunks, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(chunks, "sys", SimpleNamespace(modules=["keras"]))
    monkeypatch.setattr(chunks, "live_workers", lambda: [Worker("far", ["gpu"])] * gpu_workers)
    monkeypatch.setattr(scaled, "chunk_queue", "gpu")
    waiting = waiting_messages()["gpu"]

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]
    assert waiting_messages()["gpu"] == waiting + sent


def test_chunks_that_wait_in_the_storage_do_not_stay_in_memory(announced):
    made = []

    def chunk(n):
        made.append(weakref.ref(array := np.array(n)))
        return {"n": array}

    results = spread(scaled, map(chunk, range(12)))

    assert int(next(results)["n"]) == 0
    assert len(made) == 12
    assert sum(each() is not None for each in made) <= 2
    results.close()


def test_chunks_stay_with_a_job_that_is_in_a_transaction(announced):
    with transaction.atomic():
        assert numbers(spread(scaled, NUMBERS)) == [*range(12)]

    assert waiting_messages()["cpu"] == 0


def test_job_does_its_chunks_while_the_queue_is_down(announced, monkeypatch):
    monkeypatch.setattr(group, "apply_async", lambda *_, **__: 1 / 0)

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]


def test_job_waits_for_a_begun_chunk_until_its_worker_is_gone(announced, monkeypatch):
    send, answers = group.apply_async, [[Worker("far", ["cpu"])]] * 3

    def begin_the_first(*arguments, **options):
        sent = send(*arguments, **options)
        app.backend.mark_as_started(sent.results[0].id, hostname="cpu@far")
        monkeypatch.setattr(chunks, "live_workers", lambda: answers.pop() if answers else [])
        return sent

    monkeypatch.setattr(group, "apply_async", begin_the_first)

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]
    assert not answers


def test_chunk_that_fails_at_a_worker_does_not_take_the_rest_from_the_workers(
    announced, monkeypatch
):
    send, get, sent, awaited = group.apply_async, AsyncResult.get, [], []

    def fail_the_first(*arguments, **options):
        result = send(*arguments, **options)
        sent.extend(each.id for each in result.results)
        app.backend.mark_as_failure(sent[0], MemoryError())
        return result

    def await_result(pending, *arguments, **options):
        awaited.append(sent.index(pending.id))
        return get(pending, *arguments, **options)

    monkeypatch.setattr(group, "apply_async", fail_the_first)
    monkeypatch.setattr(AsyncResult, "get", await_result)

    assert numbers(spread(scaled, NUMBERS)) == [*range(12)]
    # Nobody takes the second, and only that ends the job's patience.
    assert awaited == [0, 1]


def test_worker_that_was_killed_is_not_listed(settings):
    with present(Worker("gone", ["cpu"])):
        [note] = (settings.HOME / "workers").glob("*.json")
        content = note.read_text()
        assert [worker.name for worker in live_workers()] == ["gone"]
    note.write_text(content)

    assert live_workers() == []
    assert not list(note.parent.iterdir())
