import errno
from pathlib import Path

import pytest
from botocore.exceptions import EndpointConnectionError
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from engines.versions.services import save_version
from jobs import selectors
from jobs.locks import process_lock
from jobs.models import Job
from jobs.outages import Outage
from jobs.runner import MAX_ATTEMPTS, run_next
from jobs.services import request_job
from tests.support.installation import wait_until
from tests.support.threads import at_once


@pytest.mark.django_db
@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space"), EndpointConnectionError(endpoint_url="storage")]
)
def test_job_waits_out_an_outage_however_long(register, work_off, error):
    notes = []

    def handler(progress):
        notes.append(Job.objects.get().attempts)
        if len(notes) <= 2 * MAX_ATTEMPTS:
            raise error

    register("match", handler)
    request_job(kind="match")
    run_next(kind="match")
    assert str(error) in selectors.active_jobs().get().note
    work_off()

    assert set(notes) == {1}
    assert (Job.objects.get().status, Job.objects.get().note) == ("done", "")


@pytest.mark.django_db
def test_job_that_could_not_save_trains_again_only_once_there_is_room(register, monkeypatch):
    trained, room, save = [], [1500], default_storage.save

    def save_within_room(name, content):
        used = sum(file.stat().st_size for file in Path(default_storage.location).rglob("*.bin"))
        if used + content.size > room[0]:
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(name, content)

    def handler(progress):
        trained.append(True)
        files = {"one.bin": bytes(1000), "other.bin": bytes(1000)}
        save_version(kind="any", file_format="any/1", files=files, fingerprint="")

    def try_again():
        Job.objects.update(run_after=timezone.now())
        assert run_next(kind="match")
        return Job.objects.get()

    monkeypatch.setattr(default_storage, "save", save_within_room)
    register("match", handler)
    request_job(kind="match")
    for _ in range(5):
        assert "No space left" in try_again().note
    assert len(trained) == 1

    room[0] = 2000  # only enough if the first try has left nothing behind
    assert try_again().status == "done"
    assert len(trained) == 2


@pytest.mark.skipif(connection.vendor != "postgresql", reason="A file's lock outlives no process.")
@pytest.mark.django_db(transaction=True)
def test_holder_whose_lock_died_keeps_others_out_until_it_can_query_no_more():
    def another_gets_it():
        def attempt():
            with process_lock("run", fenced=True) as held:
                return held

        return at_once(attempt) == [True]

    with process_lock("run", fenced=True) as ours:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks JOIN pg_database d"
                " ON d.oid = database WHERE locktype = 'advisory' AND pid <> pg_backend_pid()"
                " AND datname = current_database()"
            )
        assert ours
        assert not another_gets_it()

        connection.close()
        with pytest.raises(Outage):
            Job.objects.count()
        wait_until(another_gets_it)
