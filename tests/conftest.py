import functools
import os
import shutil
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.core.cache import cache
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.test import TransactionTestCase

from common.memory import tune_for_heavy_work
from tests.support.fasttext_memory import train_once
from tests.support.installation import Installation, own_redis_url, scratch_database
from tests.support.once import folder_of_the_run, made_once
from tests.support.web import SealedNetwork

pytest_plugins = ["tests.support.importing"]

PASSWORD = "correct horse battery"
SLOW = (
    "tests/browser/test_journey.py",
    "tests/sortiment/demo/test_demo.py",
    "tests/faults/",
    "tests/upgrades/",
    "tests/matcher/pipeline/test_photo_runs.py",
    "tests/sortiment/ops/test_serve.py",
    "tests/browser/",
    "tests/matcher/",
    "tests/anomalies/",
)


@pytest.fixture(autouse=True)
def _fresh_files_and_cache(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture(autouse=True)
def _remembered_word_vectors(monkeypatch):
    monkeypatch.setattr("fasttext.train_unsupervised", train_once)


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


def _delete_what_the_test_stored(_):
    """Django's flush takes half a second, as it makes the tables and the permissions anew."""
    tables = set(connection.introspection.django_table_names(only_existing=True))
    with transaction.atomic(), connection.cursor() as cursor:
        for table in tables - {"django_content_type", "auth_permission"}:
            cursor.execute(f'DELETE FROM "{table}"')
        cursor.execute("SELECT 1 FROM auth_permission")
        if not cursor.fetchall():  # the test has emptied the database itself
            emit_post_migrate_signal(0, False, connection.alias)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with patch.object(TransactionTestCase, "_fixture_teardown", _delete_what_the_test_stored):
        yield
    # A finished thread's connection waits for the collector, and would keep the database.
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
                " AND backend_type = 'client backend'"
            )


@pytest.fixture
def announce_worker():
    """A function that makes a worker known as running, although it takes nothing."""
    from jobs.presence import Worker, present

    with ExitStack() as running:
        yield lambda *facts, **more: running.enter_context(present(Worker(*facts, **more)))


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


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Installations to copy, by whether they are embedded: migrating takes seconds."""
    with scratch_database() as database_url:

        @functools.cache
        def original(embedded):
            folder = tmp_path_factory.mktemp("migrated")
            installation = Installation(folder, database_url="" if embedded else database_url)
            installation.cli("policy", "show")
            (installation.home / "secret-key").unlink(missing_ok=True)
            return installation

        yield lambda *, embedded=False: original(embedded or not database_url)


@pytest.fixture
def empty_installation(migrated, tmp_path):
    """Like `fresh_installation`, but with its tables already made."""
    original = migrated()
    with scratch_database(copy_of=original.env["DATABASE_URL"]) as database_url:
        installation = Installation(
            tmp_path / "installation", database_url=database_url, redis_url=own_redis_url()
        )
        shutil.copytree(original.home, installation.home)
        yield installation
        installation.stop()


@pytest.fixture
def installation(empty_installation):
    """A running `sortiment serve`, with `.url`, `.admin_password`, `.cli(*args)` and `.log`."""
    empty_installation.serve()
    return empty_installation


def pytest_configure():
    tune_for_heavy_work()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest first, so that a parallel run does not end with one process at work."""

    def turn(item):
        return next(
            (at for at, start in enumerate(SLOW) if item.nodeid.startswith(start)), len(SLOW)
        )

    items.sort(key=turn)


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
def once(tmp_path_factory):
    """`once(name, make)` gives `make(folder)`, which only one process of the run has to call."""
    shared = folder_of_the_run(tmp_path_factory)
    return lambda name, make: made_once(shared / name, make)


@pytest.fixture(scope="session")
def tiny_backbone(once):
    """A local folder with an untrained image network."""
    from tests.support.pictures import save_tiny_backbone

    return once("backbone", save_tiny_backbone)


@pytest.fixture(autouse=True)
def _questions_in_order_of_worth(request, monkeypatch):
    """The queue's order is partly drawn by the products' keys, which depend on earlier tests."""
    if "market" in request.fixturenames and "trained" not in request.fixturenames:
        monkeypatch.setattr("matcher.core.asking.shuffled", lambda keys: keys * 0 + 1.0)


@pytest.fixture(autouse=True)
def _no_second_review_by_chance(request, monkeypatch):
    """The draw is by the decision's key, which depends on earlier tests."""
    if request.path.parent.name != "second_review":
        unlucky = SimpleNamespace(random=lambda: 0.999)
        monkeypatch.setattr("reviews.second_review.opinions.Random", lambda seed: unlucky)


@pytest.fixture(scope="module")
def identity_provider(tmp_path_factory):
    from tests.support.identity_provider import Provider

    with Provider(tmp_path_factory.mktemp("provider")) as provider:
        yield provider
