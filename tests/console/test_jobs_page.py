from django.utils import timezone

from jobs.models import Job


def ended(status, kind="match", **fields):
    return Job.objects.create(kind=kind, status=status, finished_at=timezone.now(), **fields)


def test_page_without_jobs_says_what_starts_them(as_admin):
    assert "start jobs by themselves" in as_admin.get("/jobs").text


def test_retry_asks_once_for_the_same_work(as_admin):
    failed = ended("failed", error="Disk full", payload={"force": True})

    for _ in range(2):
        page = as_admin.post("/jobs/retry", {"job": failed.pk}, follow=True).text

    assert Job.objects.get(status="waiting").payload == {"force": True}
    assert "Trying again" in page


def test_failure_that_a_later_run_mended_is_not_retried(as_admin):
    failed = ended("failed")
    ended("done")

    for job in (failed.pk, "x", 10**30):
        assert "has run again" in as_admin.post("/jobs/retry", {"job": job}, follow=True).text
    assert not Job.objects.filter(status="waiting").exists()


def test_history_is_paged_in_few_queries(as_admin, django_assert_max_num_queries):
    Job.objects.create(kind="match", status="running", stage="Scoring", done=1200, total=4800)
    for number in range(30):
        ended("done", note=f"Run {number}.")

    with django_assert_max_num_queries(10):
        page = as_admin.get("/jobs?page=2").text

    assert "1,200 of 4,800" in page
    assert "Run 4." in page
    assert "Run 5." not in page


def test_live_workers_are_listed_with_their_queues_and_devices(as_admin, announce_worker):
    assert "No worker is running" in as_admin.get("/jobs").text

    announce_worker("rack-2:41", ["gpu"], "NVIDIA L4")
    page = as_admin.get("/jobs").text

    assert all(text in page for text in ("rack-2:41", ">gpu<", "NVIDIA L4"))
