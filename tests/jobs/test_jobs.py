import pytest
from django.db import OperationalError, transaction
from django.utils import timezone

from common.errors import Refused
from common.progress import SILENT
from jobs import selectors
from jobs.models import Job
from jobs.runner import MAX_ATTEMPTS, is_ready, run_next
from jobs.services import cancel_waiting, request_job, run_now

pytestmark = pytest.mark.django_db


def raising(error):
    def handler(progress):
        raise error

    return handler


def fail_in_the_database():
    cause = Exception()
    cause.pgcode = "54000"
    raise OperationalError("index row is too large") from cause


def test_jobs_of_a_kind_run_in_the_order_requested(register, work_off):
    stored = []
    register("upload", lambda progress, name: stored.append(name))
    for name in "cab":
        request_job(kind="upload", payload={"name": name})

    work_off()

    assert stored == ["c", "a", "b"]
    assert not selectors.active_jobs()
    assert [job.payload["name"] for job in selectors.recent_jobs()] == ["b", "a", "c"]


def test_requests_join_a_job_that_has_not_started(register):
    register("upload", print)

    first = request_job(kind="upload", payload={"a": 1, "b": 2})
    second = request_job(kind="upload", payload={"b": 2, "a": 1})

    assert list(selectors.active_jobs()) == [first] == [second]


def test_request_during_a_run_gets_a_run_of_its_own(register):
    register("match", lambda progress: request_job(kind="match"))
    first = request_job(kind="match")

    run_next(kind="match")

    assert selectors.active_jobs().get() != first


def test_cancelling_leaves_the_running_job_and_other_kinds(register):
    def cancel_the_next(progress):
        request_job(kind="match")
        cancel_waiting(kind="match")

    register("match", cancel_the_next)
    register("upload", print)
    running, other = request_job(kind="match"), request_job(kind="upload")

    run_next(kind="match")

    assert list(selectors.active_jobs()) == [other]
    assert list(selectors.recent_jobs()) == [running]


def test_delayed_job_waits_unless_someone_wants_it_sooner(register):
    register("match", lambda progress: None)
    request_job(kind="match", delay_seconds=3600)
    assert not is_ready(kind="match")
    assert not run_next(kind="match")

    request_job(kind="match")
    request_job(kind="match", delay_seconds=3600)

    assert is_ready(kind="match")
    assert run_next(kind="match")


def test_repeated_message_runs_nothing_twice(register):
    runs = []
    register("match", lambda progress: runs.append(1))
    request_job(kind="match")

    assert [run_next(kind="match") for _ in range(3)] == [True, False, False]
    assert runs == [1]


def test_message_is_sent_only_after_commit(register, messages, django_capture_on_commit_callbacks):
    register("match", print)

    with django_capture_on_commit_callbacks(execute=True):
        request_job(kind="match")
        assert messages == []

    assert messages == ["test_handlers.match"]


def test_rolled_back_request_leaves_no_job_and_no_message(
    register, messages, django_capture_on_commit_callbacks
):
    register("match", print)

    with django_capture_on_commit_callbacks(execute=True), transaction.atomic():
        request_job(kind="match")
        transaction.set_rollback(True)

    assert (messages, Job.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("error", "shown"),
    [(Refused("The file is empty."), "The file is empty."), (KeyError("x"), "KeyError: 'x'")],
)
def test_failure_is_shown_until_the_job_succeeds(register, error, shown):
    register("match", raising(error))
    request_job(kind="match")
    run_next(kind="match")
    assert [(job.label, job.error) for job in selectors.failed_jobs()] == [("Match", shown)]

    register("match", lambda progress: None)
    run_now(kind="match", progress=SILENT)

    assert not selectors.failed_jobs()


def test_database_trouble_is_retried_a_few_times(register, work_off):
    register("match", lambda progress: fail_in_the_database())
    request_job(kind="match")

    run_next(kind="match")
    assert selectors.active_jobs().get().run_after > timezone.now()
    work_off()

    job = selectors.failed_jobs().get()
    assert job.attempts == MAX_ATTEMPTS
    assert "The database failed" in job.error


def test_job_that_keeps_killing_its_process_is_given_up(register):
    register("match", print)
    Job.objects.create(kind="match", status=Job.Status.RUNNING, attempts=MAX_ATTEMPTS)

    assert not run_next(kind="match")

    assert "process died" in selectors.failed_jobs().get().error


def test_foreground_run_returns_the_result_and_stands_in_for_a_waiting_job(register):
    register("match", lambda progress: 42)
    request_job(kind="match", delay_seconds=3600)

    assert run_now(kind="match", progress=SILENT) == 42
    assert not selectors.active_jobs()


def test_interrupted_job_is_left_for_a_worker_at_no_cost(register):
    register("match", raising(KeyboardInterrupt()))

    with pytest.raises(KeyboardInterrupt):
        run_now(kind="match", progress=SILENT)

    job = selectors.active_jobs().get()
    assert (job.status, job.attempts) == (Job.Status.WAITING, 0)
