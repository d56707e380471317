import pytest
from django.core.cache import cache

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def _fresh_files_and_cache(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture
def curator(django_user_model):
    return django_user_model.objects.create_user("curator", password=PASSWORD, role="curator")


@pytest.fixture
def admin(django_user_model):
    return django_user_model.objects.create_user("admin", password=PASSWORD, role="admin")


@pytest.fixture
def work_off(db):
    """A function that does, in this process, what a worker would: the outbox, then every job."""
    from jobs import outbox, runner
    from jobs.models import Job

    def work():
        outbox.drain()
        while job := Job.objects.filter(status=Job.Status.WAITING).order_by("pk").first():
            Job.objects.filter(pk=job.pk).update(run_after=job.created_at)
            assert runner.run_next(kind=job.kind)
            outbox.drain()

    return work
