import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from catalog.models import Offer, Product
from catalog.photos.files import file_name
from catalog.products.membership import Cause, apply_groups
from engines.versions.services import activate, save_version
from jobs.models import Job
from matcher.models import Judgement, Run
from publishing.models import Change, Version
from publishing.publisher import publish_waiting
from sortiment.ops.doctor import invariants, services


@pytest.fixture
def sound(shop):
    """A and B are one product, to which B's first id redirects. C is alone."""
    shop.send("A", "B", "C")
    apply_groups(groups=[[shop.offer(name).pk for name in "AB"]], cause=Cause("run", "test"))
    publish_waiting()
    return shop


def judge(shop, left, right, *, same):
    pair = {"left": shop.offer(left), "right": shop.offer(right)}
    Judgement.objects.create(**pair, same=same, identity=[], were_together=False)


def test_sound_installation_passes_with_a_warning_that_no_worker_runs(sound, cli):
    report = cli("doctor").stdout

    assert "warning  Workers: None serves the cpu queue." in report
    assert "ok       Photos: Found all of 2 files." in report
    assert "ok       Catalog:" in report


def test_a_run_that_awaits_approval_is_a_warning_also_in_a_quick_check(sound, cli):
    assert "No run awaits approval." in cli("doctor", "--quick").stdout
    run = Run.objects.create(status=Run.Status.AWAITS_APPROVAL, at_stake=1200, published=3000)

    report = cli("doctor", "--quick").stdout

    assert f"warning  Matching: Run {run.pk} awaits approval. It would change 1,200 of" in report
    assert f"sortiment runs show {run.pk}" in report


def test_each_breach_of_the_catalogs_rules_is_named(sound):
    def breaches():
        return {
            finding.text.partition(":")[0] for finding in invariants.catalog() if finding.advice
        }

    redirect = Product.objects.exclude(redirect_to=None).get()
    faults = {
        "Products with neither offers nor a redirect": Product.objects.create,
        "Ids that redirect to a redirect": lambda: Product.objects.create(redirect_to=redirect),
        "Products whose stored size is wrong": lambda: Product.objects.update(size=1),
        "Pairs decided to be the same that are apart": lambda: judge(sound, "A", "C", same=True),
        "Pairs decided to be different that share a product": lambda: judge(
            sound, "A", "B", same=False
        ),
        "Changes that follow a gap in the feed": Change.objects.filter(pk=2).delete,
        "Published ids that the catalog does not know": lambda: Version.objects.create(
            id=999, product_key=-1, public_id="P"
        ),
        "Redirecting ids that hold offers": lambda: Offer.objects.filter(external_id="C").update(
            product=redirect
        ),
    }
    assert breaches() == set()
    for breach, commit in faults.items():
        before = breaches()
        commit()
        assert breaches() - before == {breach}


def test_lost_photo_and_damaged_model_are_problems_with_advice(sound, cli):
    photo = file_name(sound.offer("A").photo.sha256, "small")
    default_storage.delete(photo)
    model = save_version(kind="toy", file_format="toy/1", files={"w": b"1"}, fingerprint="f")
    activate(model)
    Path(default_storage.path(f"{model.folder}/w")).write_bytes(b"2")

    done = cli("doctor", status=1)

    assert f"Missing: 1 of 2 files, such as {photo}" in done.stdout
    assert "toy version 1 is missing or damaged" in done.stdout
    assert "Found 2 problems" in done.stderr
    cli("doctor", "--quick")


def test_failed_job_and_work_that_idle_workers_leave_are_problems(cli, announce_worker):
    announce_worker("one", ["cpu", "gpu"])
    assert "warning  Workers" not in cli("doctor", "--quick").stdout
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.create(kind="uploads", run_after=long_ago)
    Job.objects.create(kind="match", status="failed", error="No luck", finished_at=long_ago)

    report = cli("doctor", "--quick", status=1).stdout

    assert "The cpu queue's workers do not start" in report
    assert "No luck" in report


def test_each_service_that_fails_is_reported_without_a_traceback(cli, settings, tmp_path):
    def fail(*_):
        raise OperationalError("cannot reach postgres://ann:hunter2@db/x")

    (tmp_path / "a-file").touch()
    settings.MEDIA_ROOT = tmp_path / "a-file"

    with connection.execute_wrapper(fail):
        report = cli("doctor", status=1).stdout

    assert "problem  Database: cannot reach" in report
    assert "problem  Storage:" in report
    assert "hunter2" not in report


def test_database_of_another_version_is_named_and_left_as_it_is(cli, client):
    assert client.get("/ready").status_code == 200
    cli("migrate", "--check")
    applied = MigrationRecorder.Migration.objects
    applied.filter(pk=applied.filter(app="jobs").latest("name").pk).delete()

    assert "Run: sortiment migrate" in cli("doctor", status=1).stdout
    assert "behind" in cli("migrate", "--check", status=1).stderr
    assert (client.get("/ready").status_code, client.get("/health").status_code) == (503, 200)

    applied.create(app="jobs", name="9999_from_the_future")
    assert "Upgrade this machine" in cli("doctor", status=1).stdout


def test_shared_storage_without_redis_is_a_warning(monkeypatch):
    monkeypatch.setattr(services, "connection", SimpleNamespace(vendor="postgresql"))
    assert not list(services.queue_reach())

    monkeypatch.setenv("SORTIMENT_STORAGE", "/mnt/files")

    [finding] = services.queue_reach()
    assert (finding.level, "REDIS_URL" in finding.text) == ("warning", True)


def test_stopped_scheduler_is_a_problem(cli, announce_worker, monkeypatch):
    monkeypatch.setattr(services.broker, "IS_EMBEDDED", False)
    announce_worker("one", ["cpu"], started=time.time() - 3600)
    assert "problem  Scheduler:" in cli("doctor", "--quick", status=1).stdout

    announce_worker("two", ["cpu"], started=time.time() - 3600, swept=time.time())

    cli("doctor", "--quick")
