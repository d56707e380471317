import os
import signal

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db import connection

from jobs import parts, workers
from jobs.locks import process_lock
from jobs.models import Part, Worker
from jobs.parts import help_with_parts, share
from tests.support.installation import wait_until

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]

NUMBERS = [{"n": np.array(n)} for n in range(12)]


def scaled(given):
    return {"n": given["n"] * given.get("by", 1), "process": np.array(os.getpid())}


def deadly_elsewhere(given):
    if os.getpid() != given["home"]:
        os.kill(os.getpid(), signal.SIGKILL)
    return scaled(given)


def broken(given):
    raise ValueError("no good")


def numbers(results):
    return [int(result["n"]) for result in results]


@pytest.fixture
def announced(messages):
    """A worker that says it is there, and does nothing."""
    Worker.objects.create(name="elsewhere", queues=["cpu"], processes=1)


@pytest.fixture
def helper(monkeypatch, settings, tmp_path):
    """A real process that helps, on the tests' database."""
    name = connection.settings_dict["NAME"]
    (tmp_path / "helper_settings.py").write_text(
        f"from tests.settings import *\nDATABASES['default']['NAME'] = {name!r}\n"
        f"MEDIA_ROOT = {str(settings.MEDIA_ROOT)!r}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "helper_settings")
    workers.crew.hire(cpu=1, gpu=0)
    yield
    workers.crew.dismiss()


def after_a_helper_began():
    yield from NUMBERS[:3]
    wait_until(Part.objects.filter(begun=True).exists)
    yield from NUMBERS[3:]


def test_another_process_does_parts_and_the_results_come_in_order(helper):
    results = list(share(scaled, after_a_helper_began(), common={"by": np.array(3)}))

    assert numbers(results) == [3 * n for n in range(12)]
    assert int(results[0]["process"]) != os.getpid()
    assert not Part.objects.exists()
    assert default_storage.listdir("parts")[1] == []


def test_the_part_of_a_process_that_dies_is_done_by_its_job(helper):
    common = {"home": np.array(os.getpid())}

    assert numbers(share(deadly_elsewhere, after_a_helper_began(), common=common)) == [*range(12)]


def test_a_job_ends_though_no_worker_answers(announced, messages):
    assert numbers(share(scaled, NUMBERS)) == [*range(12)]
    assert messages == [("jobs.do_parts", ["cpu"])] * 12


def test_a_workers_job_does_the_parts_that_nobody_comes_for(announced, monkeypatch):
    monkeypatch.setattr(workers, "is_worker", True)
    monkeypatch.setattr(parts, "PATIENCE_SECONDS", 0.3)

    assert numbers(share(scaled, NUMBERS)) == [*range(12)]


def test_only_a_few_parts_are_posted_at_a_time(announced):
    waiting = [Part.objects.count() for _ in share(scaled, NUMBERS)]

    assert 0 < max(waiting) < 2 * parts.POSTED_PER_PROCESS


def test_with_no_worker_on_the_queue_nothing_is_posted(announced, messages):
    assert numbers(share(scaled, NUMBERS, queue="gpu")) == [*range(12)]
    assert messages == []


def test_a_message_that_comes_twice_does_no_part_twice(announced):
    results = share(scaled, NUMBERS)
    next(results)
    help_with_parts("cpu")
    Part.objects.update(given=b"would fail if it were read again")

    help_with_parts("cpu")

    assert Part.objects.exists()
    assert numbers(results) == [*range(1, 12)]


def test_a_part_that_someone_is_at_is_left_to_them(announced):
    results = share(scaled, NUMBERS)
    next(results)
    taken = Part.objects.order_by("pk").last()
    with process_lock(f"part.{taken.pk % parts.LOCK_NAMES}"):
        Part.objects.filter(pk=taken.pk).update(begun=True)
        help_with_parts("cpu")

        assert list(Part.objects.filter(result=None)) == [taken]
    assert numbers(results) == [*range(1, 12)]


def test_an_error_in_a_part_reaches_its_job_and_leaves_nothing_behind(announced):
    with pytest.raises(ValueError, match="no good"):
        list(share(broken, NUMBERS, common={"by": np.array(3)}))

    assert not Part.objects.exists()
    assert default_storage.listdir("parts")[1] == []
