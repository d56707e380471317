import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder

from catalog.models import Seller
from catalog.storage_marks import own_mark
from feeds.uploads import worker
from feeds.uploads.services import receive_upload
from jobs.models import Job
from jobs.runner import run_next
from tests.sortiment.ops.test_cleanup import ago, stored

ANOTHER_MARK = "databases/20200101T000000.000000"


@pytest.fixture
def orphan(db):
    MigrationRecorder.Migration.objects.update(applied=ago(50))
    return stored("uploads/unknown-here", days=10)


def test_a_stray_database_removes_nothing_and_claims_nothing(orphan, cli):
    cli("cleanup")
    stored(ANOTHER_MARK, days=60)

    assert "not this installation's" in cli("cleanup", status=1).stderr
    assert default_storage.exists(orphan)
    assert not default_storage.exists(own_mark())


def test_nothing_is_removed_while_two_databases_share_a_storage(orphan, shop, cli):
    shop.send("A")
    stored(ANOTHER_MARK, days=60)

    assert "also another database's" in cli("cleanup", status=1).stderr
    assert ANOTHER_MARK in cli("doctor", "--quick", status=1).stdout
    assert default_storage.exists(orphan)

    default_storage.delete(ANOTHER_MARK)
    cli("cleanup")
    assert not default_storage.exists(orphan)


def test_the_doctor_names_a_wrong_storage_and_advises_no_restore(shop, cli, settings, tmp_path):
    shop.send("A")
    settings.MEDIA_ROOT = tmp_path / "mistyped"
    cli("migrate")

    assert f"{settings.MEDIA_ROOT} is not this" in cli("doctor", "--quick", status=1).stdout
    assert "backup" not in cli("doctor", status=1).stdout


def test_an_upload_waits_for_a_worker_with_the_right_storage(db, settings, tmp_path):
    def work():
        Job.objects.update(run_after=ago(1))
        assert run_next(kind="uploads")
        upload.refresh_from_db()

    file = ContentFile(b"id,title\n1,Kettle\n", name="offers.csv")
    upload = receive_upload(seller_id=Seller.objects.create(name="acme").pk, file=file)
    right, settings.MEDIA_ROOT = settings.MEDIA_ROOT, tmp_path / "mistyped"

    for _ in range(worker.MAX_ATTEMPTS + 1):
        work()
    assert upload.attempts == 0
    assert "SORTIMENT_STORAGE" in Job.objects.get(kind="uploads").note

    settings.MEDIA_ROOT = right
    work()
    assert upload.status == "done"
