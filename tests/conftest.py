import os

import pytest
from django.core.cache import cache

from tests.support.installation import Installation, own_redis_url, scratch_database
from tests.support.web import SealedNetwork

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
def network(monkeypatch):
    """Keeps every packet on this machine, and notes what was dialled."""
    sealed = SealedNetwork(monkeypatch)
    yield sealed
    sealed.close()


@pytest.fixture
def server(network, settings):
    """A seller's web server, which may be fetched from although it is on loopback."""
    settings.PRIVATE_HOSTS = ["127.0.0.1"]
    return network.serve()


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


@pytest.fixture
def fresh_installation(tmp_path):
    """An installation that has run no command yet, on the same kind of database as the tests."""
    with scratch_database() as database_url:
        installation = Installation(
            tmp_path / "installation",
            database_url=database_url,
            redis_url=own_redis_url(),
        )
        yield installation
        installation.stop()


@pytest.fixture
def installation(fresh_installation):
    """A running `sortiment serve`, with `.url`, `.admin_password`, `.cli(*args)` and `.log`."""
    fresh_installation.serve()
    return fresh_installation


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest first, so that a parallel run does not end with one process at work."""
    items.sort(key=lambda item: item.path.name not in ("test_journey.py", "test_demo.py"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skipping_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skipping_in_ci((yield))


def _without_skipping_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A local folder with an untrained image network."""
    from tests.support.pictures import save_tiny_backbone

    return save_tiny_backbone(tmp_path_factory.mktemp("backbone"))
