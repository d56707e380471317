import errno

import pytest
from botocore.exceptions import EndpointConnectionError
from django.db import connection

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
